//! Payouts summed by the quarter hour, so that reports need not read every receipt.

use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{Derived, DerivedBody},
};
use tollgate_payout::{
    dampers::{DAMPER_STEPS, Damped},
    rules::Chain,
};

use super::{fold::ENTRY_BYTES, quarter::quarter_of, reversed::Reversed};
use crate::{
    database::Transaction,
    error::Error,
    rows::{row, upsert},
};

row! {
    struct IncomeRow {
        world: Id,
        quarter: Timestamp,
        profession: Id,
        currency: Id,
        sim: bool,
        actions: i64,
        net: Amount,
        tax: Amount,
        xp: Amount,
        cut: Amount,
        pattern: Amount,
        diminishing: Amount,
        hoarding: Amount,
    }
}

#[derive(Default)]
pub(super) struct Income {
    sums: Map<Key, Sums>,
    reversed: Reversed,
}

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
    pub(super) fn add(&mut self, derived: &Derived) {
        self.reversed.add(derived);
        let Derived {
            world, at, body, ..
        } = derived;
        let DerivedBody::PayoutIssued(receipt) = body else {
            return;
        };
        let quarter = quarter_of(*at);
        let profession = receipt.profession.clone();
        let currency = receipt.currency.clone();
        let sums = self
            .sums
            .entry(Key {
                world: world.clone(),
                quarter,
                profession,
                currency,
                sim: receipt.evidence.sim,
            })
            .or_default();
        sums.actions += 1;
        sums.net += receipt.net;
        sums.tax += receipt.tax;
        sums.xp += receipt.xp;
        sums.cut += receipt.cut;
        if let Some(damped) = Damped::of(receipt) {
            *sums
                .damped
                .entry(receipt.rules_version)
                .or_default()
                .entry(damped)
                .or_default() += 1;
        }
    }

    /// The clamp can hide some of a damper's effect, so this reads the clamp's limits from each payout's book.
    async fn sum_withheld(&mut self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let books = self.sums.iter().flat_map(|(key, sums)| {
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
            // The audit reports a book that was changed or deleted by hand. It must not stop the projector.
            if let Ok(chain) = serde_json::from_str(row.try_get(2)?) {
                chains.insert((row.try_get(0)?, row.try_get(1)?), chain);
            }
        }
        for (key, sums) in &mut self.sums {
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

    pub(super) fn held_bytes(&self) -> usize {
        self.sums.len() * ENTRY_BYTES + self.reversed.held_bytes()
    }

    /// The batch's books and payouts must be written first.
    pub(super) async fn write(mut self, transaction: &Transaction<'_>) -> Result<(), Error> {
        self.sum_withheld(transaction).await?;
        let rows = Vec::from_iter(self.sums.into_iter().map(|(key, sums)| {
            let [pattern, diminishing, hoarding] = sums.withheld;
            IncomeRow {
                world: key.world,
                quarter: key.quarter,
                profession: key.profession,
                currency: key.currency,
                sim: key.sim,
                actions: sums.actions,
                net: sums.net,
                tax: sums.tax,
                xp: sums.xp,
                cut: sums.cut,
                pattern,
                diminishing,
                hoarding,
            }
        }));
        upsert(
            transaction,
            "income",
            include_str!("sql/merge_income.sql"),
            &rows,
        )
        .await?;
        (self.reversed)
            .write(transaction, include_str!("sql/add_reversed.sql"))
            .await
    }
}
