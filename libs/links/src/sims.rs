//! `[links.sims]`: how sims touch players and the market.

use tollgate_decider::sections;
use tollgate_events::is_default;

sections! {
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct SimLinks {
        /// Whether a player in a party takes a turn at its kills, as each of its sims does.
        #[serde(skip_serializing_if = "is_default")]
        pub share_kills: bool,
    }
}
