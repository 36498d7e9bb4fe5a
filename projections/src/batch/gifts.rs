//! Coins that pass between a new account and another player with nothing in return.

use tollgate_events::{
    Amount, Id, Set, Timestamp,
    derived::{Derived, DerivedBody},
    ledger::{CoinMove, GoodsMove},
};

use super::{fold::ENTRY_BYTES, standings::Standings};
use crate::{
    database::Transaction,
    error::Error,
    rows::{execute, row},
};

row! {
    /// One side of a gift. The statement keeps it only if `player` was new.
    struct SideRow {
        world: Id,
        player: Id,
        /// Their first event in this batch, if it came before the gift.
        first_seen: Option<Timestamp>,
        other: Id,
        currency: Id,
        gave: Amount,
        got: Amount,
        at: Timestamp,
    }
}

#[derive(Default)]
pub(super) struct Gifts(Vec<SideRow>);

/// Whether it only moves a player's coins on to the world's shared wallet.
pub(super) fn is_pooling(derived: &Derived) -> bool {
    matches!(&derived.body, DerivedBody::CoinsMoved(entry) if entry.reason.as_str() == "shared")
}

impl Gifts {
    pub(super) fn add(&mut self, standings: &Standings, derived: &Derived, moves: &[CoinMove]) {
        let goods: &[GoodsMove] = match &derived.body {
            DerivedBody::CoinsMoved(_) if !is_pooling(derived) => &[],
            DerivedBody::TransactionApplied(applied) => &applied.goods,
            _ => return,
        };
        let got_goods = Set::from_iter(goods.iter().map(|entry| &entry.to));
        for entry in moves {
            let (Some(giver), Some(taker)) = (entry.from.as_player(), entry.to.as_player()) else {
                continue;
            };
            // Coins of the same currency that come back are a gift the other way, and the view nets the two.
            let is_exchange =
                |back: &CoinMove| back.to == entry.from && back.currency != entry.currency;
            if giver == taker || got_goods.contains(&entry.from) || moves.iter().any(is_exchange) {
                continue;
            }
            for (player, other, gave, got) in [
                (&giver, &taker, entry.amount, Amount::ZERO),
                (&taker, &giver, Amount::ZERO, entry.amount),
            ] {
                self.0.push(SideRow {
                    world: derived.world.clone(),
                    player: player.clone(),
                    first_seen: standings.first_seen(&derived.world, player),
                    other: other.clone(),
                    currency: entry.currency.clone(),
                    gave,
                    got,
                    at: derived.at,
                });
            }
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.0.len() * ENTRY_BYTES
    }

    /// Call it before the batch's players are written.
    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let upsert = include_str!("sql/upsert_newcomer_gifts.sql");
        execute(transaction, upsert, &self.0).await
    }
}
