//! What each bonus added, summed by the quarter hour.

use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{Derived, DerivedBody, Earnings},
};

use super::{fold::ENTRY_BYTES, quarter::quarter_of};
use crate::{
    database::Transaction,
    error::Error,
    rows::{row, upsert},
};

row! {
    struct BonusRow {
        world: Id,
        quarter: Timestamp,
        bonus: Id,
        currency: Id,
        sim: bool,
        actions: i64,
        coins: Amount,
        xp: Amount,
    }
}

/// The world, the quarter hour, the bonus, the currency, and whether it went to sims.
type Key = (Id, Timestamp, Id, Id, bool);

/// How many payouts each was on, and what it added to them.
#[derive(Default)]
pub(super) struct Bonuses(Map<Key, (i64, Earnings)>);

impl Bonuses {
    pub(super) fn add(&mut self, derived: &Derived) {
        let DerivedBody::PayoutIssued(receipt) = &derived.body else {
            return;
        };
        for (bonus, added) in receipt.added_by_bonuses() {
            let key = (
                derived.world.clone(),
                quarter_of(derived.at),
                bonus.clone(),
                receipt.currency.clone(),
                receipt.evidence.sim,
            );
            let (actions, sums) = self.0.entry(key).or_default();
            *actions += 1;
            sums.coins += added.coins;
            sums.xp += added.xp;
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.0.len() * ENTRY_BYTES
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let row = |((world, quarter, bonus, currency, sim), (actions, Earnings { coins, xp }))| {
            BonusRow {
                world,
                quarter,
                bonus,
                currency,
                sim,
                actions,
                coins,
                xp,
            }
        };
        let rows = Vec::from_iter(self.0.into_iter().map(row));
        let merge = include_str!("sql/merge_bonus_sums.sql");
        upsert(transaction, "bonus_sums", merge, &rows).await
    }
}
