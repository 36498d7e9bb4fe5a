//! The amounts above which a book asks for a second key, and the orders that wait for one.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tollgate_events::{
    Amount, Id, Timestamp,
    diagnose::quote,
    input::{Input, Lot, Record, Reversed},
    ledger::{AccountKind, Asset},
};
use tollgate_protocol::answer::{RejectReason, Rejection};

/// In one world.
pub const MAX_WAITING: usize = 200;
const LAPSES_AFTER_S: i64 = 7 * 24 * 3600;

/// How much of each currency and item an order moves.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals(BTreeMap<Asset, Amount>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Approvals {
    /// By currency or item.
    above: Arc<BTreeMap<Id, Amount>>,
    /// By the order's id. One leaves when it is declined or carried out.
    waiting: Arc<BTreeMap<Id, Waiting>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Waiting {
    pub key: Id,
    pub asked_at: Timestamp,
    /// The order, as JSON.
    pub terms: String,
    pub totals: Totals,
    pub approved_by: Option<Id>,
}

impl Totals {
    pub fn add(&mut self, asset: Asset, amount: Amount) {
        *self.0.entry(asset).or_default() += amount;
    }

    /// A lot that names no currency and no item counts for nothing.
    pub fn add_lot(&mut self, lot: &Lot) {
        let coins = || lot.currency.clone().map(Asset::Currency);
        if let Some(asset) = lot.item.clone().map(Asset::Item).or_else(coins) {
            self.add(asset, lot.amount);
        }
    }

    /// A payout's tax passes between two system accounts, and is nobody's.
    pub fn add_moves(&mut self, of: &Reversed) {
        for entry in &of.moves {
            if entry.from.kind != AccountKind::System || entry.to.kind != AccountKind::System {
                self.add(Asset::Currency(entry.currency.clone()), entry.amount);
            }
        }
        for entry in &of.goods {
            self.add(Asset::Item(entry.item.clone()), entry.count.into());
        }
    }

    /// The larger of the two for each asset.
    pub fn raise_to(&mut self, other: Self) {
        for (asset, amount) in other.0 {
            let own = self.0.entry(asset).or_default();
            *own = amount.max(*own);
        }
    }

    pub fn is_within(&self, other: &Self) -> bool {
        let fits = |(asset, amount)| other.0.get(asset).is_some_and(|most| amount <= most);
        self.0.iter().all(fits)
    }

    pub fn lots(&self) -> Vec<Lot> {
        let lot = |(asset, amount): (&Asset, &Amount)| match asset {
            Asset::Currency(currency) => Lot::coins(currency, *amount),
            Asset::Item(item) => Lot {
                amount: *amount,
                item: Some(item.clone()),
                currency: None,
                instance: None,
            },
        };
        self.0.iter().map(lot).collect()
    }
}

impl Waiting {
    pub fn lapses_at(&self) -> Timestamp {
        self.asked_at.plus_s(LAPSES_AFTER_S)
    }
}

impl Approvals {
    pub(super) fn new(book: &RawValue) -> Self {
        Self {
            above: Arc::new(amounts_in(book)),
            waiting: Arc::default(),
        }
    }

    /// Why `totals` take a second key, if they do.
    pub fn needed_for(&self, totals: &Totals) -> Option<String> {
        totals.0.iter().find_map(|(asset, amount)| {
            let most = self.above.get(asset.id()).filter(|most| amount > most)?;
            let asset = quote(asset.id());
            Some(format!(
                "this moves {amount} of {asset}, and a second key approves anything above {most}"
            ))
        })
    }

    pub fn waiting(&self, now: Timestamp) -> impl Iterator<Item = (&Id, &Waiting)> {
        (self.waiting.iter()).filter(move |(_, waiting)| now < waiting.lapses_at())
    }

    /// For what the desk stores. An export's own requests and answers are history, and pass.
    pub(super) fn check(&self, record: &Record) -> Result<(), Rejection> {
        let waiting = || self.waiting(record.arrived_at());
        match &record.event.body {
            Input::ApprovalRequested(_) if waiting().count() >= MAX_WAITING => {
                let message =
                    format!("{MAX_WAITING} orders wait for approval, the limit; answer some");
                Err(Rejection::new(RejectReason::TooLarge, message))
            }
            Input::ApprovalAnswered(answer) => match waiting().find(|(id, _)| **id == answer.order)
            {
                None => {
                    let message = format!("no order {} waits for approval", quote(&answer.order));
                    Err(Rejection::new(RejectReason::UnknownEvent, message))
                }
                Some((_, asked)) if answer.approved && record.key.as_ref() == Some(&asked.key) => {
                    let message = "a key cannot approve its own order";
                    Err(Rejection::new(RejectReason::Forbidden, message))
                }
                Some(_) => Ok(()),
            },
            _ => Ok(()),
        }
    }

    pub(super) fn evolve(&mut self, record: &Record) {
        if let Some(book) = &record.book {
            self.above = Arc::new(amounts_in(book));
        }
        // Only the desk's own requests wait, so that an export or a bare event opens none.
        let Some((note, key)) = record.staff.as_ref().zip(record.key.as_ref()) else {
            return;
        };
        let Some(order) = &note.order else { return };
        match &record.event.body {
            Input::ApprovalRequested(request) => {
                let mut totals = Totals::default();
                request.totals.iter().for_each(|lot| totals.add_lot(lot));
                let asked = Waiting {
                    key: key.clone(),
                    asked_at: record.arrived_at(),
                    terms: request.terms.as_json().into(),
                    totals,
                    approved_by: None,
                };
                let waiting = Arc::make_mut(&mut self.waiting);
                waiting.retain(|_, other| asked.asked_at < other.lapses_at());
                waiting.insert(order.clone(), asked);
            }
            Input::ApprovalAnswered(answer) if answer.approved => {
                if let Some(waiting) = Arc::make_mut(&mut self.waiting).get_mut(order) {
                    waiting.approved_by = Some(key.clone());
                }
            }
            body if matches!(body, Input::ApprovalAnswered(_)) || note.approved_by.is_some() => {
                Arc::make_mut(&mut self.waiting).remove(order);
            }
            _ => {}
        }
    }
}

fn amounts_in(book: &RawValue) -> BTreeMap<Id, Amount> {
    #[derive(Deserialize)]
    struct Book {
        support: Support,
    }
    #[derive(Deserialize)]
    struct Support {
        approve_above: BTreeMap<Id, Amount>,
    }
    // Edition 1's books have no such section.
    serde_json::from_str::<Book>(book.get())
        .map_or_else(|_| BTreeMap::new(), |book| book.support.approve_above)
}
