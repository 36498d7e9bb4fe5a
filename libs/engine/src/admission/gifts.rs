//! What keys give to players in one world: their rights in each currency, and their daily caps.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tollgate_events::{
    Amount, Id, Timestamp,
    diagnose::quote,
    input::{Input, Record},
};
use tollgate_protocol::{
    answer::{RejectReason, Rejection},
    key::Key,
};

const DAY_MICROS: i64 = 24 * 3600 * 1_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Gifts {
    /// The world's own, which an event means when it names none.
    currency: Id,
    /// By key and currency: the last UTC day on which it gave any, and how much.
    given: BTreeMap<(Id, Id), (i64, Amount)>,
}

impl Gifts {
    pub(super) fn new(book: &RawValue) -> Self {
        Self {
            currency: currency_of(book),
            given: BTreeMap::new(),
        }
    }

    pub(super) fn check(&self, key: &Key, record: &Record) -> Result<(), Rejection> {
        let name = || quote(&key.name);
        if let Input::CoinsGranted(coins) = &record.event.body {
            let currency = coins.currency.as_ref().unwrap_or(&self.currency);
            if !key.may_grant(&coins.reason, currency, &self.currency) {
                let message = format!(
                    "the {} key {} may not grant {} for {}",
                    key.role,
                    name(),
                    quote(currency),
                    quote(&coins.reason)
                );
                return Err(Rejection::new(RejectReason::Forbidden, message));
            }
        }
        for (currency, amount) in self.given_by(record) {
            let before = self.given_on(record.received_at, &(key.name.clone(), currency.clone()));
            if let Some(cap) = key.cap(&currency, &self.currency)
                && before + amount > cap
            {
                let message = format!(
                    "the key {} may give {cap} of {} a day in this world, has given {before} since midnight UTC, \
                     and this is {amount} more",
                    name(),
                    quote(&currency)
                );
                return Err(Rejection::new(RejectReason::OverDailyCap, message));
            }
        }
        Ok(())
    }

    pub(super) fn evolve(&mut self, record: &Record) {
        if let Some(book) = &record.book {
            self.currency = currency_of(book);
        }
        let Some(key) = &record.key else { return };
        for (currency, amount) in self.given_by(record) {
            let giver = (key.clone(), currency);
            let total = self.given_on(record.received_at, &giver) + amount;
            self.given
                .insert(giver, (day_of(record.received_at), total));
        }
    }

    /// What it hands to players at its sender's word: a grant, or a reversal that refunds or clears a debt.
    fn given_by(&self, Record { event, undoes, .. }: &Record) -> Vec<(Id, Amount)> {
        let refunds = match (&event.body, undoes) {
            (Input::CoinsGranted(coins), _) => {
                let currency = coins.currency.as_ref().unwrap_or(&self.currency);
                return vec![(currency.clone(), coins.amount)];
            }
            (_, Some(undone)) => Vec::from_iter(undone.refunds()),
            (Input::ReversalOrdered(order), None) => {
                Vec::from_iter(order.of.iter().flat_map(|of| of.refunds()))
            }
            _ => return Vec::new(),
        };
        let mut totals = BTreeMap::<Id, Amount>::new();
        for entry in refunds {
            *totals.entry(entry.currency.clone()).or_default() += entry.amount;
        }
        totals.into_iter().collect()
    }

    fn given_on(&self, received_at: Timestamp, giver: &(Id, Id)) -> Amount {
        self.given
            .get(giver)
            .filter(|(day, _)| *day == day_of(received_at))
            .map_or(Amount::ZERO, |(_, given)| *given)
    }
}

/// Days go by the time of receipt, which a sender cannot choose.
fn day_of(received_at: Timestamp) -> i64 {
    received_at.micros().div_euclid(DAY_MICROS)
}

fn currency_of(book: &RawValue) -> Id {
    #[derive(Deserialize)]
    struct Book {
        payout: Payout,
    }
    #[derive(Deserialize)]
    struct Payout {
        currency: Id,
    }
    // Payout halts on a book with none, loudly. Here it need only match no key's rights.
    serde_json::from_str::<Book>(book.get()).map_or(Id::literal("-"), |book| book.payout.currency)
}
