//! What earlier editions did differently. It serves only to replay the history that they stored.

use tollgate_events::Edition;

use crate::idle::RECENT_BLOCKS;

/// In edition 1 any block but the last was new ground.
pub(crate) fn recent_blocks(edition: Edition) -> usize {
    match edition {
        Edition::One => 1,
        _ => RECENT_BLOCKS,
    }
}

/// Edition 1 allowed stationary work no more time than any other.
pub(crate) fn ignores_stationary(edition: Edition) -> bool {
    edition == Edition::One
}

/// Edition 1 kept every player's windows for good.
pub(crate) fn never_sweeps(edition: Edition) -> bool {
    edition == Edition::One
}

/// Edition 1 took each key of the catalogue for an id, and had no `matches`.
pub(crate) fn has_no_patterns(edition: Edition) -> bool {
    edition == Edition::One
}
