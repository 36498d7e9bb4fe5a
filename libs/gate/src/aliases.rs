//! A game's own names for the book's dimensions and biomes.

use tollgate_decider::sections;
use tollgate_events::{Id, Map};

sections! {
    /// The game's own names for the book's dimensions and biomes. They match in any case, and under any namespace.
    #[derive(Default)]
    pub struct Aliases {
        /// By key of `payout.dimensions`.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub dimensions: Map<Id, Vec<Id>>,
        /// By key of `payout.zones.biomes`.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub biomes: Map<Id, Vec<Id>>,
    }
}

/// The key under which `name` is listed.
pub fn known_as<'a>(aliases: &'a Map<Id, Vec<Id>>, name: &Id) -> Option<&'a Id> {
    let bare = || name.split_once(':').map_or(name.as_str(), |(_, bare)| bare);
    let bare = (!aliases.is_empty()).then(bare)?;
    let is_it = |alias: &Id| alias.eq_ignore_ascii_case(bare) || alias.eq_ignore_ascii_case(name);
    let (key, _) = aliases.iter().find(|(_, names)| names.iter().any(is_it))?;
    Some(key)
}
