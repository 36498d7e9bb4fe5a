use serde::{Deserialize, Serialize};
use tollgate_bonus::Memberships;
use tollgate_collections::{LazyBox, SharedDefault, VecMap, shared_default};
use tollgate_decider::Cooldown;
use tollgate_events::{Amount, Id, Timestamp, Zone, derived::Effect, input::Standing};

use super::{Progress, activity::Activity, days::Earned, sold::Sold, timer::Timer, tokens::Tokens};
use crate::rules::{Item, Mastery, Profession, Rules};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Player {
    /// The latest `at` of their events. `None` only for a player never seen.
    pub time: Option<Timestamp>,
    /// The `at` of the event that arrived last.
    pub last_arrived: Timestamp,
    pub slots: Vec<Id>,
    /// Kept for every profession that they have touched, slotted or not.
    pub jobs: VecMap<Id, Job>,
    pub holdings: LazyBox<Holdings>,
    pub sim: bool,
    pub frozen: bool,
    pub banned: bool,
    pub clocked_in: bool,
    /// The server that they joined last.
    pub server: Option<Id>,
    pub joined_at: Option<Timestamp>,
    pub zone: Zone,
    pub earned: Earned,
    pub memberships: Memberships,
    /// Most players who are known have not acted here.
    pub activity: LazyBox<Activity>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Holdings {
    /// The slot items that they own.
    pub bought_slots: Vec<Id>,
    pub timers: VecMap<Effect, Timer>,
    /// By profession and ability.
    pub cooldowns: VecMap<(Id, Id), Cooldown>,
    pub reveal_tokens: Tokens,
    /// From each time that they dropped a profession.
    pub job_change: Cooldown,
    /// By currency: what they have transferred to others.
    pub sent: VecMap<Id, Earned>,
    /// By shop entry, for those with a limit.
    pub bought: VecMap<Id, Sold>,
    /// Those that they are in.
    pub groups: Vec<Id>,
    /// By group and currency, or `None` for items. It outlasts a membership, so that joining again resets no limit.
    pub withdrawn: VecMap<(Id, Option<Id>), Earned>,
    pub progress: Progress,
    /// By profession and ability: when each boost is on.
    pub boosts: VecMap<(Id, Id), Cooldown>,
    /// By profession and trait, for those with counts of their own.
    pub traits: VecMap<(Id, Id), u64>,
    /// Those whose follow-ups have not arrived, and so have not cost their sleep points yet.
    pub crafts_untaught: u64,
    /// As their town last reported it.
    pub standing: Standing,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Job {
    pub xp: Amount,
    /// The highest rank reached, which no later book takes away.
    pub rank: Option<Id>,
    pub mastery: Option<Id>,
    pub trait_points: u64,
    pub employer: Option<Id>,
    pub earned: Earned,
}

shared_default!(Player);
shared_default!(Holdings);
shared_default!(Activity);
shared_default!(Job);
shared_default!(Timer);

impl Player {
    /// Whether staff keep their coins and goods where they are.
    pub(crate) fn is_held(&self) -> bool {
        self.frozen || self.banned
    }

    pub(crate) fn as_of(&self, clock: Timestamp) -> Timestamp {
        tollgate_decider::as_of(clock, self.time, self.last_arrived)
    }

    pub(crate) fn job(&self, profession: &Id) -> &Job {
        self.jobs
            .get(profession)
            .unwrap_or_else(|| Job::shared_default())
    }

    pub(crate) fn job_mut(&mut self, profession: &Id) -> &mut Job {
        self.jobs.or_default(profession)
    }

    /// The shop's slot items that they do not own.
    pub(crate) fn slots_for_sale<'a>(
        &self,
        rules: &'a Rules,
    ) -> impl Iterator<Item = (&'a Id, &'a Item)> {
        rules.shop.iter().filter(|(id, item)| {
            item.effect == Effect::Slot && !self.holdings.bought_slots.contains(id)
        })
    }

    pub(crate) fn slot_count(&self, rules: &Rules) -> usize {
        rules.payout.slots.free.0 as usize + self.holdings.bought_slots.len()
    }

    /// Whether anything is left at `at` of the item that `order` bought. Only the game knows that of a hook.
    pub(crate) fn holds(&self, item: &Id, effect: Effect, order: &Id, at: Timestamp) -> bool {
        match effect {
            Effect::Slot => self.holdings.bought_slots.contains(item),
            Effect::RevealToken => self.holdings.reveal_tokens.left_of(order).is_some(),
            Effect::Booster | Effect::CooldownPass | Effect::TraitBoost => {
                self.timer(effect).orders_left(at).any(|left| left == order)
            }
            Effect::Exchange | Effect::Goods | Effect::Loot | Effect::Hook => true,
        }
    }

    pub(crate) fn timer(&self, effect: Effect) -> &Timer {
        let timer = self.holdings.timers.get(&effect);
        timer.unwrap_or_else(|| Timer::shared_default())
    }
}

impl Job {
    /// The chosen mastery, while the book still has it.
    pub(crate) fn mastery_in<'a>(
        &self,
        profession: &'a Profession,
    ) -> Option<(&'a Id, &'a Mastery)> {
        profession.masteries.get_key_value(self.mastery.as_ref()?)
    }
}
