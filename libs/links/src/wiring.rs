//! All that a service must know of the other systems' parts of the book.

use serde::{Deserialize, de::IgnoredAny};
use tollgate_decider::sections;
use tollgate_events::{
    Id, Map, Set,
    diagnose::{self, Fault},
    input::{Larder, Meal},
};

use crate::{Goal, Links, Track, atlas::Atlas};

sections! {
    /// A preset that another takes in whole.
    pub struct Include {
        pub preset: Id,
        /// Put before the id of each of its skills, for a preset that has only skills and perks.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub prefix: Option<Id>,
    }
}

#[derive(Debug, Clone, Default)]
pub struct Wiring {
    pub links: Links,
    /// The book's goals, and then the quests that are played.
    pub tracks: Map<Id, Track>,
    /// Empty unless it is played. Its quests are among `tracks` too.
    pub atlas: Atlas,
    /// By the action that kills it.
    pub monsters: Map<Id, Id>,
    pub preset_foods: Set<Id>,
    pub town_foods: Set<Id>,
    pub town_items: Set<Id>,
    /// The types of event that some track counts.
    counted: Set<Id>,
}

#[derive(Deserialize)]
struct Book {
    #[serde(default)]
    links: Links,
    #[serde(default)]
    goals: Map<Id, Goal>,
    progression: Option<Progression>,
    #[serde(default)]
    town: Town,
}

#[derive(Deserialize)]
struct Progression {
    preset: Id,
    #[serde(default)]
    presets: Map<Id, Preset>,
}

#[derive(Deserialize)]
struct Preset {
    #[serde(default)]
    includes: Vec<Include>,
    #[serde(default)]
    foods: Map<Id, IgnoredAny>,
    atlas: Option<Atlas>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Town {
    foods: Map<Id, IgnoredAny>,
    items: Map<Id, IgnoredAny>,
}

impl Progression {
    /// The preset in force, and then those that it includes.
    fn in_force(&self) -> impl Iterator<Item = &Preset> {
        let own = self.presets.get(&self.preset);
        let included = own.into_iter().flat_map(|own| &own.includes);
        own.into_iter()
            .chain(included.filter_map(|include| self.presets.get(&include.preset)))
    }
}

impl Wiring {
    pub fn read(book: &str) -> Result<Self, Fault> {
        let Book {
            links,
            goals,
            progression,
            town,
        } = diagnose::parse(book)?;
        let presets = || progression.iter().flat_map(Progression::in_force);
        let atlas = presets().find_map(|preset| preset.atlas.as_ref());
        let atlas = atlas.filter(|_| links.atlas).cloned().unwrap_or_default();
        let goals = goals.into_iter().map(|(id, goal)| (id, Track::from(goal)));
        let quests = (atlas.quests.clone().into_iter()).map(|(id, quest)| (id, quest.into()));
        let tracks: Map<Id, Track> = goals.chain(quests).collect();
        let steps = tracks.values().flat_map(|track| &track.steps);
        Ok(Self {
            counted: steps.filter_map(|step| step.counts.event.clone()).collect(),
            monsters: (atlas.monsters.iter())
                .filter_map(|(id, monster)| Some((monster.killed_by(id)?, id.clone())))
                .collect(),
            preset_foods: presets()
                .flat_map(|preset| preset.foods.keys().cloned())
                .collect(),
            town_foods: town.foods.into_keys().collect(),
            town_items: town.items.into_keys().collect(),
            links,
            tracks,
            atlas,
        })
    }

    /// Where a meal's food is taken from. With `None` the game has taken it, and only progression answers.
    pub fn larder_of(&self, Meal { item, from }: &Meal) -> Option<Larder> {
        match from {
            Some(larder) => Some(*larder),
            None if self.links.meals && self.preset_foods.contains(item) => Some(Larder::Inventory),
            None => self.town_foods.contains(item).then_some(Larder::Town),
        }
    }

    pub fn counts(&self, type_name: &str) -> bool {
        self.counted.contains(type_name)
    }

    /// Whether payout must be told of the town's events of this type.
    pub fn hears_of(&self, type_name: &str) -> bool {
        self.counts(type_name) || self.links.towns.reward_for(type_name).is_some()
    }
}
