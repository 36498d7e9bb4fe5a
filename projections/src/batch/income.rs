//! Payouts summed by the quarter hour, so that reports need not read every receipt. Every time zone's days start on one.

use tokio_postgres::Transaction;
use tollgate_events::{
    Amount, Factor, Id, Map, Timestamp,
    derived::{Derived, Outcome},
};

use super::{execute_by_column, system_time};
use crate::numeric::Numeric;

const QUARTER_MICROS: i64 = 15 * 60 * 1_000_000;
/// The pattern, diminishing returns and location hoarding.
const DAMPER_STEPS: [usize; 3] = [1, 2, 4];

#[derive(Default)]
pub(super) struct Income(Map<Key, Sums>);

#[derive(PartialEq, Eq, Hash)]
struct Key {
    world: Id,
    quarter: Timestamp,
    profession: Id,
    currency: Id,
    sim: bool,
}

#[derive(Default)]
struct Sums {
    actions: i64,
    net: Amount,
    tax: Amount,
    xp: Amount,
    cut: Amount,
    damped: [Amount; DAMPER_STEPS.len()],
}

impl Income {
    pub(super) fn add(&mut self, Derived { world, at, body, .. }: &Derived) {
        let Outcome::PayoutIssued(receipt) = body else { return };
        let quarter = quarter_of(*at);
        let (profession, currency) = (receipt.profession.clone(), receipt.currency.clone());
        let sums = self
            .0
            .entry(Key { world: world.clone(), quarter, profession, currency, sim: receipt.evidence.sim })
            .or_default();
        sums.actions += 1;
        (sums.net, sums.tax) = (sums.net + receipt.net, sums.tax + receipt.tax);
        (sums.xp, sums.cut) = (sums.xp + receipt.xp, sums.cut + receipt.cut);
        for (sum, step) in sums.damped.iter_mut().zip(DAMPER_STEPS) {
            *sum += withheld_by(receipt.factors[step - 1], receipt.gross + receipt.cut);
        }
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), tokio_postgres::Error> {
        execute_by_column!(transaction, "../sql/upsert_income.sql", self.0, |(key, sums)| [
            key.world.as_str(),
            system_time(key.quarter),
            key.profession.as_str(),
            key.currency.as_str(),
            key.sim,
            sums.actions,
            Numeric(sums.net),
            Numeric(sums.tax),
            Numeric(sums.xp),
            Numeric(sums.cut),
            Numeric(sums.damped[0]),
            Numeric(sums.damped[1]),
            Numeric(sums.damped[2]),
        ]);
        Ok(())
    }
}

/// The start of the quarter hour that the sums count `at` in.
pub fn quarter_of(at: Timestamp) -> Timestamp {
    Timestamp::from_micros(at.micros() - at.micros().rem_euclid(QUARTER_MICROS))
}

/// How much more would have been due with this one factor at 1. Nothing can be said of a factor of 0.
fn withheld_by(factor: Factor, due: Amount) -> Amount {
    let (kept, whole) = (i128::from(factor.ten_thousandths()), i128::from(Factor::ONE.ten_thousandths()));
    if (1..whole).contains(&kept) {
        Amount::from_millionths(due.millionths().saturating_mul(whole - kept) / kept)
    } else {
        Amount::ZERO
    }
}
