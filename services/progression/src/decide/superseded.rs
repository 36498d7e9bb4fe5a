//! What earlier editions did differently. It serves only to replay the history that they stored.

use tollgate_events::Edition;

/// Edition 1 gave skill XP for an action that was idle or on a placed block.
pub(super) fn teaches_past_the_gate(edition: Edition) -> bool {
    edition == Edition::One
}
