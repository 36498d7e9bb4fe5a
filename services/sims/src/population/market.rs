//! The market's open orders, as the results have shown them.

use tollgate_events::{
    Amount, Id, Map,
    derived::{Derived, DerivedBody},
    input::Side,
};

use crate::{Seconds, seconds};

#[derive(Default)]
pub(super) struct Market {
    /// By item, oldest first.
    orders: Map<Id, Vec<Resting>>,
}

struct Resting {
    id: Id,
    owner: Id,
    side: Side,
    price: Amount,
    left: u64,
    until: Option<Seconds>,
}

impl Market {
    pub(super) fn observe(&mut self, result: &Derived, currency: &Id) {
        match (&result.body, &result.player) {
            (DerivedBody::OrderOpened(opened), Some(owner)) if opened.currency == *currency => {
                let orders = self.orders.entry(opened.item.clone()).or_default();
                orders.push(Resting {
                    id: opened.order.clone(),
                    owner: owner.clone(),
                    side: opened.side,
                    price: opened.price,
                    left: opened.count.0.into(),
                    until: opened.until.map(seconds),
                });
            }
            (DerivedBody::OrderFilled(filled), _) => {
                self.leave(&filled.item, &filled.order, filled.left.0.into());
            }
            (DerivedBody::OrderClosed(closed), _) => self.leave(&closed.item, &closed.order, 0),
            _ => {}
        }
    }

    fn leave(&mut self, item: &Id, order: &Id, left: u64) {
        if let Some(orders) = self.orders.get_mut(item) {
            orders.retain_mut(|resting| {
                if resting.id == *order {
                    resting.left = left;
                }
                resting.left > 0
            });
        }
    }

    fn open(&self, item: &Id, now: Seconds) -> impl Iterator<Item = &Resting> {
        let orders = self.orders.get(item).into_iter().flatten();
        orders.filter(move |resting| resting.until.is_none_or(|until| until > now))
    }

    pub(super) fn offers(&self, item: &Id, now: Seconds) -> usize {
        (self.open(item, now).filter(|open| open.side == Side::Sell)).count()
    }

    /// A second order could meet its first.
    pub(super) fn has_order_of(&self, sim: &Id, item: &Id, now: Seconds) -> bool {
        self.open(item, now).any(|open| open.owner == *sim)
    }

    /// The best price for one who takes `side`, and how many are to be had at it.
    pub(super) fn best(&self, side: Side, item: &Id, now: Seconds) -> Option<(Amount, u64)> {
        let others = || self.open(item, now).filter(|open| open.side != side);
        let prices = others().map(|open| open.price);
        let price = match side {
            Side::Buy => prices.min()?,
            Side::Sell => prices.max()?,
        };
        let level = others().filter(|open| open.price == price);
        Some((price, level.map(|open| open.left).sum()))
    }
}
