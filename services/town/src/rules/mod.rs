//! The `[town]` section of the rule book.
//!
//! A book is stored whole in the log and read back by every later build. So a key added here needs a serde
//! default, which a test of the engine's frozen values then holds for good.

mod check;
mod switches;

pub use switches::*;

use serde::Deserialize;
use tollgate_decider::{book::PartOfBook, sections};
use tollgate_events::{
    Count, Edition, Factor, Id, Map, Quantity, Text,
    diagnose::{self, Fault},
    is_default,
};
use tollgate_links::Wiring;

/// The default section, as commented TOML.
pub const DEFAULT_BOOK: &str = include_str!("../../book/town.toml");

/// What `building.ordered` calls a pole, which stands on a hex of its own and not at the base.
pub(crate) const POLE: &str = "pole";

/// How many of each item.
pub type Cost = Map<Id, Count>;

sections! {
    pub struct Rules {
        pub founding: Founding,
        pub vitals: Vitals,
        pub toll: Toll,
        pub hordes: Hordes,
        pub siege: Siege,
        pub production: Production,
        pub power: Power,
        pub sentry: Sentry,
        pub combat: Combat,
        pub map: Land,
        pub search: Search,
        pub poles: Poles,
        pub relays: Relays,
        /// Each item's name.
        pub items: Map<Id, Text>,
        /// The bank feeds residents from these in this order.
        #[serde(default)]
        pub foods: Map<Id, Food>,
        /// The power that each gives.
        #[serde(default)]
        pub fuels: Map<Id, Quantity>,
        /// By what each makes.
        #[serde(default)]
        pub recipes: Map<Id, Recipe>,
        #[serde(default)]
        pub buildings: Map<Id, Building>,
        #[serde(default)]
        pub upgrades: Upgrades,
        #[serde(skip)]
        pub(crate) wiring: Wiring,
    }

    pub struct Founding {
        /// And its capacity.
        pub power: Quantity,
        pub defence: Count,
    }

    pub struct Vitals {
        /// Of hunger and of thirst, which fall from here to 0.
        pub full: Quantity,
        pub max_ap: Count,
        /// Whether hunger and thirst fall each hour.
        pub hourly: bool,
        pub hunger_per_hour: Quantity,
        pub thirst_per_hour: Quantity,
        pub ap_per_hour: Count,
        /// Hours at 0 hunger until death.
        pub starves_after_h: Count,
        /// Hours at 0 thirst until death.
        pub parches_after_h: Count,
        pub starving: Starving,
    }

    pub struct Toll {
        pub hunger: Quantity,
        pub thirst: Quantity,
        pub scaling: Scaling,
        /// The share of the toll that each resident or level past the first adds.
        pub step: Factor,
    }

    pub struct Hordes {
        /// Each night, on each corrupted tile where none is gathering.
        pub spawn_chance: Factor,
        pub gather_nights: Count,
        pub size: Count,
        pub growth: Growth,
        pub per_night: Factor,
        pub per_level: Factor,
        /// What `spawn_chance` grows with. Left out, it is "neither".
        #[serde(skip_serializing_if = "Option::is_none")]
        pub spawn_growth: Option<Growth>,
        /// What each night past the first adds to it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub spawn_per_night: Option<Factor>,
        /// What each level past the first adds to it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub spawn_per_level: Option<Factor>,
    }

    pub struct Siege {
        pub attack: Count,
        pub per_night: Count,
        /// For each level past the first.
        pub per_level: Count,
        /// Each enemy that gets in does all of these.
        pub breach: Vec<Breach>,
        pub power_per_enemy: Factor,
    }

    pub struct Production {
        pub timing: ProductionTiming,
    }

    pub struct Power {
        /// For each day.
        pub drain: Quantity,
        pub per_pole: Quantity,
        pub timing: DrainTiming,
    }

    pub struct Sentry {
        /// Left out, no building is a sentry.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub building: Option<Id>,
        /// On a night when it fires.
        pub defence: Count,
        pub ammo: Id,
        /// The ammo that a night takes.
        pub shots: Count,
        pub loading: Loading,
        /// What it draws on a night when it fires.
        pub power: Quantity,
    }

    pub struct Combat {
        pub ap: Count,
        /// Damage with no weapon. A point kills one monster.
        pub unarmed: Count,
        #[serde(default)]
        pub weapons: Map<Id, Count>,
    }

    /// A town keeps the map that it was founded with.
    pub struct Land {
        pub radius: Count,
        pub corrupted_tiles: Count,
        /// How near to the base one can be.
        pub corrupted_from: Count,
        pub move_ap: Count,
        pub sight: Sight,
        /// The item that gives sight.
        pub binoculars: Id,
        pub biomes: Map<Id, Biome>,
    }

    pub struct Biome {
        pub weight: Count,
        /// The odds of each item.
        #[serde(default)]
        pub loot: Map<Id, Count>,
    }

    pub struct Search {
        pub every_s: Count,
        pub chance: Factor,
        /// On a tile that nothing lights.
        pub dark_chance: Factor,
    }

    pub struct Poles {
        pub cost: Cost,
        pub ap: Count,
        pub link_range: Count,
        /// Of the base too.
        pub light_range: Count,
        pub light: Light,
    }

    pub struct Relays {
        /// That one is corrupted at midnight.
        pub chance: Factor,
        pub most: Count,
        /// What each takes off the search chance.
        pub cut: Factor,
        /// The same, from the next midnight.
        pub later_cut: Factor,
        pub ap: Count,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Food {
        #[serde(skip_serializing_if = "is_default")]
        pub hunger: Quantity,
        #[serde(skip_serializing_if = "is_default")]
        pub thirst: Quantity,
        pub ap: Count,
    }

    pub struct Recipe {
        pub cost: Cost,
        #[serde(default)]
        pub ap: Count,
        pub makes: Count,
    }

    pub struct Building {
        pub cost: Cost,
        #[serde(default)]
        pub ap: Count,
        /// The building that must stand first.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub needs: Option<Id>,
        #[serde(default, skip_serializing_if = "is_default")]
        pub defence: Count,
        /// The share that it adds to the town's capacity for power.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub capacity: Option<Factor>,
        /// The share that it takes off the drain.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub drain_saving: Option<Factor>,
        /// Into the bank, each night.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub produces: Cost,
    }

    #[derive(Default)]
    pub struct Upgrades {
        /// For level 2, then 3, and so on.
        pub levels: Vec<Upgrade>,
    }

    pub struct Upgrade {
        pub cost: Cost,
        #[serde(default)]
        pub ap: Count,
        #[serde(default)]
        pub defence: Count,
        #[serde(default)]
        pub capacity: Quantity,
    }
}

impl PartOfBook for Rules {
    fn read(book: &str) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct Book {
            town: Rules,
        }
        let Book { town } = diagnose::parse(book)?;

        Ok(Self {
            wiring: Wiring::read(book)?,
            ..town
        })
    }
}

impl Rules {
    /// Reads a book that is not stored yet, and checks that it can work.
    pub fn admit(book: &str, edition: Edition) -> Result<Self, Fault> {
        let rules = Self::read(book)?;
        check::all(&rules, edition).map_err(|fault| fault.under("town"))?;
        Ok(rules)
    }
}
