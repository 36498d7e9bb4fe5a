//! The tables that calculations answer from. With `links.atlas`, its recipes, monsters and quests are played too.

use tollgate_decider::sections;
use tollgate_events::{Count, Factor, Id, Map, Quantity, Text, is_default};

use crate::{Reward, Step};

sections! {
    #[derive(Default)]
    #[serde(default)]
    pub struct Atlas {
        /// What can be worn or wielded.
        pub equipment: Map<Id, Equipment>,
        /// By what each makes.
        pub recipes: Map<Id, Recipe>,
        pub monsters: Map<Id, Monster>,
        pub locations: Map<Id, Location>,
        pub quests: Map<Id, Quest>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub mining: Option<Mining>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub woodcutting: Option<Woodcutting>,
    }

    pub struct Equipment {
        pub slot: Id,
        /// The level needed in each skill.
        #[serde(default)]
        pub levels: Map<Id, Count>,
    }

    pub struct Recipe {
        pub skill: Id,
        pub level: Count,
        pub xp: Quantity,
        pub needs: Map<Id, Count>,
        /// How many one go makes, where that is not one.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub makes: Option<Count>,
        /// What effects and boosts look for, beside its `skill`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub tags: Vec<Id>,
    }

    pub struct Monster {
        pub hp: Count,
        pub damage: Count,
        pub accuracy: Count,
        pub defence: Count,
        pub magic_defence: Count,
        /// A combat style.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub weakness: Option<Id>,
        /// The chance of each item, from 0 to 1.
        #[serde(default)]
        pub drops: Map<Id, Factor>,
        /// The action that kills it, where that is not `kill.` and its id.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub action: Option<Id>,
    }

    pub struct Location {
        /// Monsters, ores, trees and anything else worth finding.
        pub has: Vec<Id>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Quest {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub name: Option<Text>,
        pub levels: Map<Id, Count>,
        /// The quests that must be complete first.
        pub after: Vec<Id>,
        /// What is handed in at the end.
        pub items: Map<Id, Count>,
        /// In order. Each counts only once the one before is done.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub steps: Vec<Step>,
        #[serde(skip_serializing_if = "is_default")]
        pub reward: Reward,
    }

    pub struct Mining {
        pub skill: Id,
        /// Each this many levels past an ore's unlock take a tick off.
        pub levels_per_tick: Count,
        /// The same for an ore that is `slow`.
        pub slow_levels_per_tick: Count,
        pub least_ticks: Count,
        pub ores: Map<Id, Ore>,
        /// The ticks that each takes off.
        pub pickaxes: Map<Id, Count>,
    }

    pub struct Ore {
        pub level: Count,
        pub ticks: Count,
        /// Meteors and piles.
        #[serde(default)]
        pub slow: bool,
    }

    pub struct Woodcutting {
        pub skill: Id,
        pub trees: Map<Id, Tree>,
    }

    pub struct Tree {
        /// Rising. The first unlocks the tree.
        pub levels: Vec<Count>,
        /// For each axe, the ticks from each of `levels`.
        pub ticks: Map<Id, Vec<Count>>,
    }
}

impl Recipe {
    /// How many times it must be made for `count` of its item.
    pub fn goes_for(&self, count: u64) -> u64 {
        count.div_ceil(Count::or_one(self.makes).into())
    }

    pub fn has_tag(&self, tag: &Id) -> bool {
        self.skill == *tag || self.tags.contains(tag)
    }
}

impl Monster {
    /// `None` where its id is too long to make an action's.
    pub fn killed_by(&self, id: &Id) -> Option<Id> {
        self.action
            .clone()
            .or_else(|| format!("kill.{id}").parse().ok())
    }
}
