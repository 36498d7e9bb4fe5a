//! Payouts summed by the quarter hour, so that reports need not read every receipt. Every time zone's days start on one.

use tokio_postgres::Transaction;
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{Derived, DerivedBody},
};
use tollgate_payout::{
    dampers::{DAMPER_STEPS, Damped},
    rules::Chain,
};

use super::{execute_by_column, system_time};
use crate::numeric::Numeric;

const QUARTER_MICROS: i64 = 15 * 60 * 1_000_000;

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
    /// How many payouts were damped in each way, by the version of their book.
    damped: Map<u32, Map<Damped, u32>>,
    withheld: [Amount; DAMPER_STEPS.len()],
}

impl Income {
    pub(super) fn add(
        &mut self,
        Derived {
            world, at, body, ..
        }: &Derived,
    ) {
        let DerivedBody::PayoutIssued(receipt) = body else {
            return;
        };
        let quarter = quarter_of(*at);
        let profession = receipt.profession.clone();
        let currency = receipt.currency.clone();
        let sums = self
            .0
            .entry(Key {
                world: world.clone(),
                quarter,
                profession,
                currency,
                sim: receipt.evidence.sim,
            })
            .or_default();
        sums.actions += 1;
        sums.net = sums.net + receipt.net;
        sums.tax = sums.tax + receipt.tax;
        sums.xp = sums.xp + receipt.xp;
        sums.cut = sums.cut + receipt.cut;
        if let Some(damped) = Damped::of(receipt) {
            *sums
                .damped
                .entry(receipt.rules_version)
                .or_default()
                .entry(damped)
                .or_default() += 1;
        }
    }

    /// The clamp can hide some of a damper's effect, and only the book says where it lies.
    async fn sum_withheld(
        &mut self,
        transaction: &Transaction<'_>,
    ) -> Result<(), tokio_postgres::Error> {
        let books = self.0.iter().flat_map(|(key, sums)| {
            sums.damped
                .keys()
                .map(|version| (key.world.as_str(), i64::from(*version)))
        });
        let (worlds, versions): (Vec<_>, Vec<_>) = books.unzip();
        if worlds.is_empty() {
            return Ok(());
        }
        let rows = transaction
            .query(include_str!("sql/chains.sql"), &[&worlds, &versions])
            .await?;
        let mut chains = Map::<(&str, i64), Chain>::default();
        for row in &rows {
            // A book that was changed or deleted by hand is the audit's to report, and must not stop the wallets.
            if let Ok(chain) = serde_json::from_str(row.try_get(2)?) {
                chains.insert((row.try_get(0)?, row.try_get(1)?), chain);
            }
        }
        for (key, sums) in &mut self.0 {
            for (version, ways) in &sums.damped {
                let Some(chain) = chains.get(&(key.world.as_str(), i64::from(*version))) else {
                    continue;
                };
                for (damped, payouts) in ways {
                    for (sum, each) in sums.withheld.iter_mut().zip(damped.withheld(chain)) {
                        *sum += each.times(*payouts);
                    }
                }
            }
        }
        Ok(())
    }

    /// The batch's books must be written first.
    pub(super) async fn write(
        mut self,
        transaction: &Transaction<'_>,
    ) -> Result<(), tokio_postgres::Error> {
        self.sum_withheld(transaction).await?;
        execute_by_column!(transaction, "sql/upsert_income.sql", self.0, |(
            key,
            sums,
        )| [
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
            Numeric(sums.withheld[0]),
            Numeric(sums.withheld[1]),
            Numeric(sums.withheld[2]),
        ]);
        Ok(())
    }
}

/// The start of the quarter hour that the sums count `at` in.
pub fn quarter_of(at: Timestamp) -> Timestamp {
    Timestamp::from_micros(at.micros() - at.micros().rem_euclid(QUARTER_MICROS))
}
