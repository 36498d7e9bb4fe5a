//! `[links]`. Each is off where the book leaves it out.

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_decider::sections;
use tollgate_events::{Count, Factor, Id, Map, Timestamp, codes, input::Meta, is_default};

use crate::{Reward, sims::SimLinks};

sections! {
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct Links {
        /// The hooks of perks and foods that Tollgate applies itself, by the hook's name. The game no longer sees them.
        #[serde(skip_serializing_if = "Map::is_empty")]
        pub effects: Map<Id, Effect>,
        /// Whether step 6 reads the player's health, where an action gives none.
        #[serde(skip_serializing_if = "is_default")]
        pub health: bool,
        /// When step 5 takes it to be night, where an action does not say.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub night: Option<NightHours>,
        /// Whether a player with no sleep points gains no job XP either.
        #[serde(skip_serializing_if = "is_default")]
        pub sleep_stops_job_xp: bool,
        /// Whether the preset's foods are taken from the inventory. One that `town.foods` has too restores both.
        #[serde(skip_serializing_if = "is_default")]
        pub meals: bool,
        /// Whether the preset's recipes craft, its monsters drop and its quests are played.
        #[serde(skip_serializing_if = "is_default")]
        pub atlas: bool,
        #[serde(skip_serializing_if = "is_default")]
        pub towns: TownLinks,
        #[serde(skip_serializing_if = "is_default")]
        pub sims: SimLinks,
    }

    #[derive(PartialEq)]
    pub struct Effect {
        pub does: Does,
        /// Only for the actions and recipes with this tag. A recipe's skill counts as one of its tags.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub tag: Option<Id>,
        /// Only for this item, of those that are yielded.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub item: Option<Id>,
        /// With `level`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub skill: Option<Id>,
    }

    /// In the world's time zone.
    #[derive(Copy, PartialEq)]
    pub struct NightHours {
        /// Included.
        pub from_hour: Count,
        /// Not included.
        pub until_hour: Count,
    }

    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct TownLinks {
        /// Whether `items.donated` moves goods from an inventory to the bank of the player's town.
        #[serde(skip_serializing_if = "is_default")]
        pub donations: bool,
        /// For the work of a resident at no hunger or no thirst.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub starving: Option<Penalty>,
        /// Whether a resident who has died earns nothing until they join another town.
        #[serde(skip_serializing_if = "is_default")]
        pub dead_unpaid: bool,
        /// For each search.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub search: Option<Reward>,
        /// For each monster that a resident kills.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub kill: Option<Reward>,
    }

    #[derive(Copy, PartialEq)]
    pub struct Penalty {
        /// Multiplies coins, in step 14.
        #[serde(default = "Factor::one")]
        pub coins: Factor,
        /// Multiplies job XP.
        #[serde(default = "Factor::one")]
        pub xp: Factor,
    }
}

codes! {
    /// What a hook's value does.
    #[derive(JsonSchema)]
    pub enum Does {
        /// Multiplies coins, in step 14.
        Coins = "coins",
        /// Multiplies what is yielded, dropped or crafted.
        Yield = "yield",
        /// The chance of twice as much.
        Double = "double",
        /// That many more of each.
        Extra = "extra",
        /// The share of a recipe's materials that is saved.
        Refund = "refund",
        /// Multiplies the cooldowns of abilities.
        Cooldown = "cooldown",
        /// Adds to the level of `skill`, in energy costs.
        Level = "level",
        /// Multiplies how long a timed buff lasts.
        Duration = "duration",
    }
}

impl Does {
    pub fn changes_yields(self) -> bool {
        matches!(self, Self::Yield | Self::Double | Self::Extra)
    }
}

impl Effect {
    pub fn is_for(&self, has_tag: impl FnOnce(&Id) -> bool) -> bool {
        self.tag.as_ref().is_none_or(has_tag)
    }
}

impl NightHours {
    pub fn covers(self, at: Timestamp, utc_offset_s: i32) -> bool {
        let local = at.plus_s(utc_offset_s).seconds_since(Timestamp::default());
        let hours_past = |hour: i64| (hour - i64::from(self.from_hour)).rem_euclid(24);
        hours_past(local.floor().div_euclid(3600)) < hours_past(self.until_hour.into())
    }
}

impl TownLinks {
    /// Whether payout must be told who is starving or dead.
    pub fn reads_standing(&self) -> bool {
        self.starving.is_some() || self.dead_unpaid
    }

    pub(crate) fn reward_for(&self, event: &str) -> Option<(Id, &Reward)> {
        match event {
            "search.ended" => Some((Id::literal("search"), self.search.as_ref()?)),
            "monsters.slain" => Some((Id::literal("kill"), self.kill.as_ref()?)),
            _ => None,
        }
    }

    /// What one of the town's events earns: for what, the reward, and how many times.
    pub fn earnings(&self, event: &str, data: &Meta) -> Option<(Id, &Reward, u32)> {
        #[derive(Deserialize)]
        struct Slain {
            killed: Count,
        }
        let (source, reward) = self.reward_for(event)?;
        let times = serde_json::from_str(data.as_json()).map_or(1, |slain: Slain| slain.killed.0);
        (times > 0).then_some((source, reward, times))
    }
}
