//! A preset is a choice of mechanics and their numbers. A mechanic whose table is left out is off.

use schemars::JsonSchema;
use tollgate_decider::sections;
use tollgate_events::{
    Amount, Count, Factor, Id, Map, Quantity, Text, codes,
    derived::{BuffKind, Fine},
    is_default,
};

use super::{Atlas, Include};

sections! {
    #[derive(Default)]
    pub struct Preset {
        /// Other presets whose skills and mechanics it has too. Where two have the same, its own stands, and then the first.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub includes: Vec<Include>,
        #[serde(default)]
        pub skills: Map<Id, Skill>,
        #[serde(default)]
        pub levels: Levels,
        /// For the skills that do not go by `levels`. An action trains one skill on each curve.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub curves: Map<Id, Levels>,
        /// Where a player wakes after passing out or dying.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub home: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub energy: Option<Energy>,
        /// What a swing costs in energy. Any other tool is free.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub tools: Map<Id, Tool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub health: Option<Health>,
        /// Without it, a player at no health respawns whole, with all that they had.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub knockout: Option<Knockout>,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub foods: Map<Id, Food>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub night: Option<Night>,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub perks: Map<Id, Perk>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub combat: Option<Combat>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub run: Option<Running>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub dodge: Option<Dodge>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub sleep_points: Option<SleepPoints>,
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub achievements: Map<Id, Achievement>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub worship: Option<Worship>,
        /// The tables that calculations answer from.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub atlas: Option<Atlas>,
        /// Calculations that nobody knows how to do, each with the formula that is missing.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub unknown: Map<Id, Text>,
    }

    pub struct Skill {
        pub name: Text,
        /// For sleep points.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub kind: Option<SkillKind>,
        /// These professions' actions train this skill, by their `skill_xp` or else their `xp`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub professions: Vec<Id>,
        /// One of `curves`, in place of the preset's `levels`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub curve: Option<Id>,
        /// The actions that name this as their `skill` train it, and not those that name its own id.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub follows: Option<Id>,
    }

    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct Levels {
        /// A new player's level.
        pub first: Count,
        /// The total XP for each level after the first.
        pub xp: Vec<Quantity>,
        /// Whether levels wait for the night's end.
        pub overnight: bool,
    }

    pub struct Energy {
        pub max: Quantity,
        /// What a failed swing costs, with a tool that costs anything.
        pub failed_swing: Quantity,
        pub refills_on_level_up: bool,
    }

    pub struct Tool {
        pub cost: Quantity,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub skill: Option<Id>,
        /// What each level of that skill takes off the cost.
        #[serde(default, skip_serializing_if = "is_default")]
        pub per_level: Quantity,
        /// What each level of `charge` adds.
        #[serde(default, skip_serializing_if = "is_default")]
        pub per_charge: Quantity,
        /// A higher charge counts as this.
        #[serde(default, skip_serializing_if = "is_default")]
        pub max_charge: Count,
    }

    pub struct Health {
        pub skill: Id,
        /// The maximum at each level, from the first.
        pub by_level: Vec<Count>,
        /// What each level past that list adds.
        #[serde(default)]
        pub per_level: Count,
        /// What each level past the first adds, in other skills.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub plus: Map<Id, Count>,
    }

    pub struct Knockout {
        pub fine: Fine,
        pub mines_fine: Fine,
        /// What the player wakes with.
        pub health: Count,
        pub most_energy: Quantity,
    }

    pub struct Food {
        #[serde(default)]
        pub energy: Quantity,
        #[serde(default)]
        pub health: Quantity,
        #[serde(default)]
        pub kind: BuffKind,
        /// Its buff, for the game to apply.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub hooks: Map<Id, Factor>,
        /// Where the buff does not last until the night.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub duration_s: Option<Count>,
    }

    pub struct Night {
        /// A bedtime this many minutes after midnight would restore nothing.
        pub restores_nothing_after_min: Count,
        /// The share of full energy that a player has after passing out.
        pub passed_out_energy: Factor,
        pub passed_out_fine: Fine,
    }

    pub struct Perk {
        pub name: Text,
        pub skill: Id,
        pub level: Count,
        /// The perk that must be held first.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub parent: Option<Id>,
        /// A player can hold only one of the perks with the same `choice`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub choice: Option<Id>,
        /// Whether its hooks stand in place of its parent's.
        #[serde(default, skip_serializing_if = "is_default")]
        pub replaces_parent: bool,
        /// Effects that Tollgate applies.
        #[serde(default, skip_serializing_if = "is_default")]
        pub modifiers: Modifiers,
        /// Effects that are only reported, for the game to apply. A switch has the value 1.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub hooks: Map<Id, Factor>,
    }

    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct Modifiers {
        #[serde(skip_serializing_if = "is_default")]
        pub max_health: Count,
        /// More XP from actions in the perk's own skill. Several add up.
        #[serde(skip_serializing_if = "is_default")]
        pub xp_percent: Count,
    }

    pub struct Combat {
        /// By the skill that each trains.
        pub styles: Map<Id, Style>,
        pub xp_per_damage: Factor,
        /// For the skill of `health`, or for those in its `plus` where it has any.
        pub health_xp_per_damage: Factor,
        /// A style gains a point of damage for this many levels.
        pub levels_per_damage: Count,
    }

    pub struct Style {
        pub action: Id,
        pub against: Defence,
    }

    pub struct Running {
        pub skill: Id,
        /// The most steps that a new player can hold.
        pub steps: Count,
        /// What each level below `free_from` adds to that.
        #[serde(default, skip_serializing_if = "is_default")]
        pub steps_per_level: Count,
        pub regained_per_min: Count,
        /// From this level, a run outside combat takes no steps.
        pub free_from: Count,
        /// Below this level, combat cancels a run.
        pub in_combat_from: Count,
    }

    pub struct Dodge {
        pub skill: Id,
        /// The level that opens each slot.
        pub slots_from: Vec<Count>,
        /// For each slot.
        pub cooldown_s: Count,
        pub quick_from: Count,
        pub quick_cooldown_s: Count,
        /// From this level, a dodged attack grants an attack on the next tick.
        pub counter_from: Count,
    }

    pub struct SleepPoints {
        /// Before any achievement.
        pub max: Count,
    }

    pub struct Achievement {
        pub name: Text,
        /// The tier before it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub after: Option<Id>,
        #[serde(default, skip_serializing_if = "is_default")]
        pub sleep_points: Count,
        #[serde(default, skip_serializing_if = "is_default")]
        pub damage: Count,
    }

    pub struct Worship {
        pub skill: Id,
        /// What a new player has, and can hold.
        pub points: Count,
        /// What each level adds to what they can hold.
        pub per_level: Count,
        pub abilities: Map<Id, WorshipAbility>,
    }

    pub struct Warding {
        /// Multiplies the damage taken, from 0 to 1.
        pub factor: Factor,
        pub hits: Count,
    }

    pub struct WorshipAbility {
        pub level: Count,
        pub cost: Count,
        /// The health that it restores.
        #[serde(default, skip_serializing_if = "is_default")]
        pub heals: Quantity,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub wards: Option<Warding>,
        /// What the game does on seeing `worship.answered`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub hook: Option<Text>,
    }
}

codes! {
    /// Either costs a sleep point. With none left, gathering goes on and production is refused.
    #[derive(JsonSchema)]
    pub enum SkillKind {
        Gathering = "gathering",
        Production = "production",
    }
}

codes! {
    #[derive(JsonSchema)]
    pub enum Defence {
        Physical = "defence",
        Magic = "magic_defence",
    }
}

impl Preset {
    #[inline]
    pub fn curve_of(&self, skill: &str) -> &Levels {
        let own = || self.curves.get(self.skills.get(skill)?.curve.as_ref()?);
        (!self.curves.is_empty())
            .then(own)
            .flatten()
            .unwrap_or(&self.levels)
    }

    /// Whether the levels of some skill apply at once.
    pub(crate) fn has_levels_at_once(&self) -> bool {
        !self.levels.overnight || self.curves.values().any(|curve| !curve.overnight)
    }
}

impl Levels {
    pub fn last(&self) -> u32 {
        self.first.0 + self.xp.len() as u32
    }

    pub(crate) fn earned_by(&self, xp: Amount) -> u32 {
        self.first.0 + self.xp.partition_point(|needed| needed.amount() <= xp) as u32
    }

    /// `None` for a level that the curve does not have.
    pub fn xp_for(&self, level: u32) -> Option<Amount> {
        match level.checked_sub(self.first.0)? {
            0 => Some(Amount::ZERO),
            above => self.xp.get(above as usize - 1).map(|xp| xp.amount()),
        }
    }
}
