//! A wallet that all players share. Income reaches whoever earned it, and moves on to that wallet at once.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Amount, Id, Map,
    derived::DerivedBody,
    ledger::{Account, AccountKind, CoinMove},
};

use crate::state::World;

/// A move for whatever `decided` leaves in each player's own wallet.
pub(super) fn of(world: &World, decided: &Addressed) -> Addressed {
    let Some(shared) = &world.rules.payout.shared_wallet else {
        return Vec::new();
    };
    let mut left = Map::<(&Id, Id), Amount>::default();
    for entry in decided
        .iter()
        .flat_map(|(player, body)| body.coin_moves(player.as_ref()))
    {
        for (account, change) in [(&entry.from, -entry.amount), (&entry.to, entry.amount)] {
            let owner = world
                .players
                .get_key_value(account.owner.as_str())
                .map(|(id, _)| id);
            // A player's first event is decided before they are in the state.
            let newcomer = || {
                decided
                    .iter()
                    .flat_map(|(player, _)| player)
                    .find(|id| account.owner == id.as_str())
            };
            if let Some(player) = owner
                .or_else(newcomer)
                .filter(|id| account.kind == AccountKind::Player && *id != shared)
            {
                *left.entry((player, entry.currency.clone())).or_default() += change;
            }
        }
    }
    let pooled = |((player, currency), amount): ((&Id, Id), Amount)| {
        let from = Account::player(player);
        let to = Account::player(shared);
        let reason = Id::literal("shared");
        (
            Some(player.clone()),
            DerivedBody::CoinsMoved(CoinMove {
                from,
                to,
                currency,
                amount,
                reason,
            }),
        )
    };
    left.into_iter()
        .filter(|(_, amount)| *amount > Amount::ZERO)
        .map(pooled)
        .collect()
}
