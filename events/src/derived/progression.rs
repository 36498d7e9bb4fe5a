//! The data of the progression service's events.

use crate::{Amount, Count, Factor, Id, Map, Quantity, Timestamp, is_default};

facts! {
    /// What an event left each gauge at. One that it did not touch is left out.
    #[derive(Copy, Default)]
    #[serde(default)]
    pub struct Gauges {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub energy: Option<Amount>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub health: Option<Amount>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub sleep_points: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub run_steps: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub worship_points: Option<u64>,
    }

    /// What an action cost the player, and taught them.
    pub struct Effort {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub xp: Vec<SkillXp>,
        #[serde(default, skip_serializing_if = "is_default")]
        pub gauges: Gauges,
        /// The energy that it took. Edition 1 did not record it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub energy_cost: Option<Amount>,
        /// The bonuses that multiplied the XP.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub bonuses: Vec<Id>,
    }

    #[derive(Hash)]
    pub struct SkillXp {
        pub skill: Id,
        pub amount: Amount,
    }


    pub struct LevelReached {
        pub skill: Id,
        pub level: u32,
    }

    pub struct Refill {
        /// `level_up`, `bed` or `cemetery`.
        pub by: Id,
        pub gauges: Gauges,
    }

    pub struct Slept {
        pub day: Count,
        pub bedtime: Timestamp,
        pub gauges: Gauges,
    }

    pub struct PassedOut {
        pub day: Count,
        pub home: Option<Id>,
        pub fine: Fine,
        pub gauges: Gauges,
    }

    pub struct KnockoutSuffered {
        pub in_mines: bool,
        pub fine: Fine,
        pub gauges: Gauges,
    }

    pub struct Respawned {
        pub home: Option<Id>,
        pub keeps_items: bool,
        pub gauges: Gauges,
    }

    pub struct MealEaten {
        pub item: Id,
        pub buff: Option<Buff>,
        pub gauges: Gauges,
    }

    pub struct Buff {
        pub kind: BuffKind,
        /// For the game to apply.
        pub hooks: Map<Id, Factor>,
        /// Those that Tollgate applies.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub applied: Map<Id, Factor>,
        /// Null for one that lasts until the night.
        pub until: Option<Timestamp>,
    }

    pub struct DamageTaken {
        pub amount: Amount,
        /// The sources of the wards that lessened it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub wards: Vec<Id>,
        pub gauges: Gauges,
    }

    pub struct DodgeArmed {
        /// From 1.
        pub slot: u32,
        pub ready_at: Timestamp,
        /// How many attacks will now be avoided.
        pub armed: u32,
    }

    pub struct AttackDodged {
        /// Whether the player gets an attack on the next tick.
        pub counter_attack: bool,
    }

    pub struct RunMade {
        pub steps: Count,
        pub gauges: Gauges,
    }

    pub struct WorshipAnswered {
        pub ability: Id,
        pub gauges: Gauges,
    }

    pub struct PerkGained {
        pub perk: Id,
        pub skill: Id,
    }

    /// What it adds is for good, whatever a later book says.
    pub struct AchievementEarned {
        pub achievement: Id,
        pub sleep_points: Count,
        pub damage: Count,
    }

    pub struct ProfileUpdated {
        pub change: ProfileChange,
    }
}

facts! {
    /// A share of the wallet, up to some amount.
    #[derive(Copy)]
    #[serde(deny_unknown_fields, expecting = "a table")]
    pub struct Fine {
        /// From 0 to 1.
        pub rate: Factor,
        pub most: Quantity,
    }
}

codes! {
    /// A player holds one buff of each kind.
    #[derive(Default, schemars::JsonSchema)]
    pub enum BuffKind {
        #[default]
        Food = "food",
        Drink = "drink",
    }
}

codes! {
    #[derive(schemars::JsonSchema)]
    pub enum ProfileChange {
        Replaced = "replaced",
        RefreshFailed = "refresh_failed",
        Cleared = "cleared",
        /// A later request has been answered already.
        Superseded = "superseded",
    }
}

impl Gauges {
    /// These, with whichever `newer` has in their place.
    pub fn with(self, newer: Self) -> Self {
        Self {
            energy: newer.energy.or(self.energy),
            health: newer.health.or(self.health),
            sleep_points: newer.sleep_points.or(self.sleep_points),
            run_steps: newer.run_steps.or(self.run_steps),
            worship_points: newer.worship_points.or(self.worship_points),
        }
    }
}
