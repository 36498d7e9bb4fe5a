//! What an admin does in the life of a world: moving players in, scheduling books, and erasing names.

use serde::{Deserialize, Deserializer};

use super::world::Overlay;
use crate::{Count, Id, Map, Quantity, Text, Timestamp, is_default};

requests! {
    /// `player.imported`: a player's standing in another system, or at the end of another season.
    #[derive(Default)]
    #[serde(default)]
    pub struct Import {
        /// Never written to a log, so that it can be erased.
        #[serde(skip_serializing)]
        pub name: Option<Text>,
        /// In the book's own currency.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
        pub balance: Quantity,
        /// In other currencies.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Map::is_empty")]
        pub balances: Map<Id, Quantity>,
        #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
        pub slots_bought: Count,
        /// Those in the player's slots, in order.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
        pub professions: Vec<Id>,
        /// Job XP, by profession.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Map::is_empty")]
        pub xp: Map<Id, Quantity>,
        /// By profession.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Map::is_empty")]
        pub masteries: Map<Id, Id>,
        /// Skill XP, by skill.
        #[serde(deserialize_with = "or_default", skip_serializing_if = "Map::is_empty")]
        pub skills: Map<Id, Quantity>,
    }

    /// `rules.scheduled`. The clock publishes the overlay, on the book of that moment.
    pub struct RulesScheduled {
        pub from: Timestamp,
        pub rules: Box<Overlay>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub note: Option<Text>,
    }

    /// `player.erased`. It is the world's event, so that it neither makes a player nor counts as their doing.
    pub struct Erasure {
        pub player: Id,
    }
}

impl Import {
    /// With its maps in order of key.
    pub fn sorted(&self) -> Self {
        let mut sorted = self.clone();
        [&mut sorted.balances, &mut sorted.xp, &mut sorted.skills]
            .into_iter()
            .for_each(Map::sort_keys);
        sorted.masteries.sort_keys();
        sorted
    }
}

/// A null counts as left out.
fn or_default<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
