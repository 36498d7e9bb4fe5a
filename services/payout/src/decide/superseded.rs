//! What earlier editions did differently. It serves only to replay the history that they stored.

pub(super) mod reversals;

use tollgate_events::{Edition, Timestamp, input::Record};

use crate::state::{Player, World};

fn is_edition_1(world: &World) -> bool {
    world.rules.edition() == Edition::One
}

/// In edition 1 a book that set a shared wallet left coins where they were. The marker that ends it pools them.
pub(super) fn leaves_own_wallets(world: &World, record: &Record) -> bool {
    is_edition_1(world) && record.event.body.edition() <= Some(Edition::One)
}

/// Edition 1 applied an event no earlier than the player's last one.
pub(crate) fn time_of(edition: Edition, player: &Player, at: Timestamp) -> Timestamp {
    match edition {
        Edition::One => player.time.map_or(at, |time| time.max(at)),
        _ => at,
    }
}

/// Edition 1 counted any action against today's cap, gave the oldest its booster and rush, and damped a block for
/// a payout that was stamped later.
pub(crate) fn prices_on_arrival(world: &World) -> bool {
    is_edition_1(world)
}

/// In edition 1, a book that widened a window did not bring back the actions that had left it.
pub(crate) fn forgets_what_leaves_a_window(world: &World) -> bool {
    is_edition_1(world)
}

/// Edition 1 kept this many rushes for each profession, whatever their age.
pub(crate) fn remembered_rushes(world: &World) -> Option<usize> {
    is_edition_1(world).then_some(1000)
}

/// Edition 1 named a smith's employer on the receipt.
pub(super) fn forks_without_coins(world: &World) -> bool {
    is_edition_1(world)
}

/// In edition 1 a pass shortened only the cooldowns that began after it.
pub(super) fn leaves_running_cooldowns(world: &World) -> bool {
    is_edition_1(world)
}
