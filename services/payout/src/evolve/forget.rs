//! Keeping no more than the rules and the reads still need.

use tollgate_collections::LazyBox;
use tollgate_events::ledger::{Account, AccountKind, Move};

use crate::state::{Spans, World};

/// Takes one of the world's [`tollgate_gate::Sweeps`].
pub(super) fn sweep(world: &mut World) {
    let spans = Spans::of(world);
    let settings = &world.rules.payout;
    world.active.retain(|number| {
        let activity = &mut world.players[number].activity;
        activity.sweep(settings.afk, spans, world.clock);
        if activity.is_empty() {
            *activity = LazyBox::default();
        }
        activity.has_windows()
    });
    if world.active.is_empty() {
        world.land.sweep(&settings.pattern, world.clock);
    }
    world.land.shrink();
}

/// A closed world takes no more requests or strikes, so it keeps only what reads show.
pub(super) fn close(world: &mut World) {
    for player in world.players.values_mut() {
        player.activity = LazyBox::default();
        player.server = None;
    }
    world.players.shrink_to_fit();
    world.ledger.shrink_to_fit();
    world.active = Default::default();
    world.land = Default::default();
    world.rushes = Default::default();
    world.reversed = Default::default();
    world.debtors = Default::default();
    world.boards = Default::default();
}

/// A game may give each grant or spend a new reason, and no rule reads the faucet or sink of one. So they share two.
pub(super) fn reasons(entry: &mut Move) {
    for account in [&mut entry.from, &mut entry.to] {
        match (account.kind, account.owner.split_once(':')) {
            (AccountKind::System, Some(("grant", _))) => *account = Account::system("grant"),
            (AccountKind::System, Some(("spend", _))) => *account = Account::system("spend"),
            _ => {}
        }
    }
}
