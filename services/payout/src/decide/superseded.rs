//! What earlier editions did differently. It serves only to replay the history that they stored.

pub(super) mod reversals;

use tollgate_events::Edition;

use crate::state::World;

fn is_edition_1(world: &World) -> bool {
    world.rules.edition() == Edition::One
}

/// Edition 1 named a smith's employer on the receipt.
pub(super) fn forks_without_coins(world: &World) -> bool {
    is_edition_1(world)
}

/// In edition 1 a pass shortened only the cooldowns that began after it.
pub(super) fn leaves_running_cooldowns(world: &World) -> bool {
    is_edition_1(world)
}
