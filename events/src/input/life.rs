//! What an admin does in the life of a world: scheduling books, and erasing names.

use super::world::Overlay;
use crate::{Id, Text, Timestamp};

requests! {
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
