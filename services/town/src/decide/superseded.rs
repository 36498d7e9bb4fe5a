//! What earlier editions did differently. It serves only to replay the history that they stored.

use tollgate_events::{Edition, Timestamp};

use crate::state::{Resident, World};

/// Edition 1 applied an event no earlier than the resident's last one.
pub(super) fn time_of(world: &World, resident: &Resident, at: Timestamp) -> Timestamp {
    match world.rules.edition() {
        Edition::One => resident.time.max(at),
        _ => at,
    }
}
