//! What earlier editions did differently. It serves only to replay the history that they stored.

use tollgate_events::{Edition, Timestamp};

use crate::state::Player;

/// Edition 1 applied an event no earlier than the player's last one.
pub(crate) fn time_of(edition: Edition, player: &Player, at: Timestamp) -> Timestamp {
    match edition {
        Edition::One => player.time.map_or(at, |time| time.max(at)),
        _ => at,
    }
}

/// In edition 1, players passed out in a `wall` world too.
pub(super) fn passes_out_in_real_time(edition: Edition) -> bool {
    edition == Edition::One
}

/// Edition 1 gave skill XP for an action that was idle or on a placed block.
pub(super) fn teaches_past_the_gate(edition: Edition) -> bool {
    edition == Edition::One
}

/// Edition 1 recorded only the energy that an action left.
pub(super) fn leaves_out_energy_cost(edition: Edition) -> bool {
    edition == Edition::One
}
