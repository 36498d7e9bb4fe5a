//! What keys give to players in one world: their rights in each currency, their daily caps, and which are paused.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tollgate_events::{
    Amount, Id, Map, Role, Timestamp,
    diagnose::quote,
    input::{Input, Record, RequestedMove, Transaction},
    ledger::{Account, Asset, PartyKind},
};
use tollgate_protocol::{
    answer::{RejectReason, Rejection},
    key::Key,
};

use super::{
    Totals,
    corrections::{Change, changes_in, results_in},
    reversed::ReversedResults,
};

const DAY_MICROS: i64 = 24 * 3600 * 1_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Gifts {
    /// The world's own, which an event means when it names none.
    currency: Id,
    /// The UTC day that the rest is for.
    day: i64,
    /// By key and asset. A world is copied for each commit that changes it, and these seldom change.
    given: Arc<BTreeMap<(Id, Asset), Amount>>,
    /// By holder and asset, and then by key: what reversals have taken, and refunds have not made up for. A clawback refunds
    /// the goods that its gains had bought, and that gives the player nothing. It is below zero where holders have repaid
    /// what another key took, so that undoing their payment does not count as a taking.
    taken: Arc<Map<(Account, Id), Takings>>,
    reversed: ReversedResults,
    /// The keys that may give nothing.
    paused: Arc<BTreeSet<Id>>,
}

type Takings = BTreeMap<Id, Amount>;

struct Grant<'a> {
    reason: &'a Id,
    asset: Asset,
    amount: Amount,
}

/// What one record changes.
#[derive(Default)]
struct Gift {
    /// What counts against the caps.
    given: BTreeMap<Asset, Amount>,
    /// New values for [`Gifts::taken`].
    taken: Map<(Account, Id), Takings>,
}

impl Gifts {
    pub(super) fn new(book: &RawValue) -> Self {
        Self {
            currency: currency_of(book),
            day: 0,
            given: Arc::default(),
            taken: Arc::default(),
            reversed: ReversedResults::default(),
            paused: Arc::default(),
        }
    }

    pub fn own_currency(&self) -> &Id {
        &self.currency
    }

    pub fn is_paused(&self, key: &Id) -> bool {
        self.paused.contains(key)
    }

    /// All that `record` grants, reverses or restores.
    pub fn totals(&self, record: &Record) -> Totals {
        let mut totals = Totals::default();
        for Grant { asset, amount, .. } in self.grants(record) {
            totals.add(asset, amount);
        }
        results_in(record)
            .iter()
            .for_each(|of| totals.add_moves(of));
        totals
    }

    pub fn check(&self, key: &Key, record: &Record) -> Result<(), Rejection> {
        let name = || quote(&key.name);
        if matches!(&record.event.body, Input::GrantsResumed(resumed) if resumed.key == key.name)
            && !key.manages_keys()
        {
            let message = format!("the key {} cannot resume itself", name());
            return Err(Rejection::new(RejectReason::Forbidden, message));
        }
        for Grant { reason, asset, .. } in self.grants(record) {
            let may_grant = match &asset {
                Asset::Currency(currency) => key.may_grant(reason, currency, &self.currency),
                Asset::Item(item) => key.may_grant_item(reason, item),
            };
            if !may_grant {
                let message = format!(
                    "the {} key {} may not grant {} for {}",
                    key.role,
                    name(),
                    quote(asset.id()),
                    quote(reason)
                );
                return Err(Rejection::new(RejectReason::Forbidden, message));
            }
        }
        for (asset, amount) in self.gift(&key.name, record).given {
            if self.is_paused(&key.name) {
                let message = format!("the grants of the key {} are paused in this world", name());
                return Err(Rejection::new(RejectReason::GrantsPaused, message));
            }
            let before = self.today(self.given.get(&(key.name.clone(), asset.clone())), record);
            let cap = match &asset {
                Asset::Currency(currency) => key.cap(currency, &self.currency),
                // A listed reason lets a key grant any item. Nothing but a cap lets support bring one back.
                Asset::Item(item) => (key.cap_on_item(item)).or_else(|| {
                    (key.role == Role::Support && record.event.body.is_correction())
                        .then_some(Amount::ZERO)
                }),
            };
            if let Some(cap) = cap
                && before + amount > cap
            {
                let message = format!(
                    "the key {} may give {cap} of {} a day in this world, has given {before} since midnight UTC, \
                     and this is {amount} more",
                    name(),
                    quote(asset.id())
                );
                return Err(Rejection::new(RejectReason::OverDailyCap, message));
            }
        }
        Ok(())
    }

    /// As [`Self::check`], for records that would be stored one after another. Gives the place of the first that fails.
    pub fn check_all(&self, key: &Key, records: &[Record]) -> Result<(), (usize, Rejection)> {
        let mut gifts = self.clone();
        for (place, record) in records.iter().enumerate() {
            gifts.check(key, record).map_err(|why| (place, why))?;
            gifts.evolve(record);
        }
        Ok(())
    }

    pub(super) fn evolve(&mut self, record: &Record) {
        if let Some(book) = &record.book {
            self.currency = currency_of(book);
        }
        match &record.event.body {
            Input::GrantsPaused(pause) => {
                Arc::make_mut(&mut self.paused).insert(pause.key.clone());
            }
            Input::GrantsResumed(resumed) => {
                Arc::make_mut(&mut self.paused).remove(&resumed.key);
            }
            _ => {}
        }
        if let Some(key) = &record.key {
            self.count(key, record);
        }
        if record.event.body.reversal().is_some() {
            let shift = (record.key.clone()).map(|key| (key, day_of(record.arrived_at())));
            self.reversed.evolve(record, shift.as_ref());
        }
    }

    fn count(&mut self, key: &Id, record: &Record) {
        let Gift { given, taken } = self.gift(key, record);
        if given.is_empty() && taken.is_empty() {
            return;
        }
        let day = day_of(record.arrived_at());
        if std::mem::replace(&mut self.day, day) != day {
            self.given = Arc::default();
            self.taken = Arc::default();
        }
        for (asset, amount) in given {
            let totals = Arc::make_mut(&mut self.given);
            *totals.entry((key.clone(), asset)).or_default() += amount;
        }
        if !taken.is_empty() {
            Arc::make_mut(&mut self.taken).extend(taken);
        }
    }

    /// What it hands to players at its sender's word: a grant, a reversal that refunds or clears a debt, or an undoing.
    fn gift(&self, key: &Id, record: &Record) -> Gift {
        let mut gift = Gift::default();
        for Grant { asset, amount, .. } in self.grants(record) {
            *gift.given.entry(asset).or_default() += amount;
        }
        if record.event.body.is_correction() {
            self.add_changes(&mut gift, key, record);
        }
        gift.given.retain(|_, amount| *amount > Amount::ZERO);
        gift
    }

    fn add_changes(&self, gift: &mut Gift, key: &Id, record: &Record) {
        let shift = (key.clone(), day_of(record.arrived_at()));
        let counted = self.reversed.counting(record, &shift);
        for (holder, asset, amount, change) in changes_in(record, &self.currency, counted) {
            let takings = (gift.taken.entry((holder, asset.id().clone())))
                .or_insert_with_key(|whose| self.today(self.taken.get(whose), record));
            // What another key gives back must not be given again by the one that took it.
            if !matches!(change, Change::Taken) {
                for (_, taken) in takings.iter_mut().filter(|(other, _)| *other != key) {
                    *taken -= (*taken).clamp(Amount::ZERO, amount);
                }
            }
            let taken = takings.entry(key.clone()).or_default();
            match change {
                Change::Taken => *taken += amount,
                Change::Recovered => *taken -= amount,
                Change::Given => {
                    let made_up = (*taken).clamp(Amount::ZERO, amount);
                    *taken -= made_up;
                    *gift.given.entry(asset).or_default() += amount - made_up;
                }
            }
        }
    }

    /// What it takes out of a faucet at its sender's word.
    fn grants<'a>(&self, record: &'a Record) -> Vec<Grant<'a>> {
        let coins = |currency: &Option<Id>| {
            Asset::Currency(currency.as_ref().unwrap_or(&self.currency).clone())
        };
        match &record.event.body {
            Input::CoinsGranted(grant) => vec![Grant {
                reason: &grant.reason,
                asset: coins(&grant.currency),
                amount: grant.amount,
            }],
            Input::TransactionRequested(Transaction { reason, moves }) => {
                let minted = moves
                    .iter()
                    .filter(|entry| entry.from.kind == PartyKind::System);
                let grant = |entry: &RequestedMove| Grant {
                    reason,
                    asset: entry
                        .item
                        .clone()
                        .map_or_else(|| coins(&entry.currency), Asset::Item),
                    amount: entry.amount,
                };
                minted.map(grant).collect()
            }
            _ => Vec::new(),
        }
    }

    /// `total`, unless it is of a day before the record's.
    fn today<T: Clone + Default>(&self, total: Option<&T>, record: &Record) -> T {
        let total = total.filter(|_| self.day == day_of(record.arrived_at()));
        total.cloned().unwrap_or_default()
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
