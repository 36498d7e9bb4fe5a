//! What earlier editions did differently. It serves only to replay the history that they stored.

pub(super) mod reversals;

use tollgate_events::{Edition, input::Record};

use crate::state::World;

fn is_edition_1(world: &World) -> bool {
    world.rules.edition() == Edition::One
}

/// In edition 1 a book that set a shared wallet left coins where they were. The marker that ends it pools them.
pub(super) fn leaves_own_wallets(world: &World, record: &Record) -> bool {
    is_edition_1(world) && record.event.body.edition() <= Some(Edition::One)
}

/// Edition 1 named a smith's employer on the receipt.
pub(super) fn forks_without_coins(world: &World) -> bool {
    is_edition_1(world)
}

/// In edition 1 a pass shortened only the cooldowns that began after it.
pub(super) fn leaves_running_cooldowns(world: &World) -> bool {
    is_edition_1(world)
}
