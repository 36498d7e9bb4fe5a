//! What an admin does in the life of a world: moving players in, scheduling books, and erasing names.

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
        #[serde(skip_serializing_if = "is_default")]
        pub balance: Quantity,
        /// In other currencies.
        #[serde(skip_serializing_if = "Map::is_empty")]
        pub balances: Map<Id, Quantity>,
        #[serde(skip_serializing_if = "is_default")]
        pub slots_bought: Count,
        /// Those in the player's slots, in order.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub professions: Vec<Id>,
        /// Job XP, by profession.
        #[serde(skip_serializing_if = "Map::is_empty")]
        pub xp: Map<Id, Quantity>,
        /// By profession.
        #[serde(skip_serializing_if = "Map::is_empty")]
        pub masteries: Map<Id, Id>,
        /// Skill XP, by skill.
        #[serde(skip_serializing_if = "Map::is_empty")]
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
