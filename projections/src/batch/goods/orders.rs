//! Each order that traded or rested. One that ends in the batch that placed it is written only once.

use tollgate_events::{
    Amount, Count, Id, Map, Timestamp,
    derived::{Closure, Derived, DerivedBody},
    input::{Event, Input},
};

use crate::{
    copy::copy,
    database::Transaction,
    error::Error,
    rows::{execute, row},
};

const OPEN: &str = "open";

row! {
    struct OrderRow {
        position: i64,
        placed_at: Timestamp,
        until: Option<Timestamp>,
        closed_at: Option<Timestamp>,
        count: i64,
        unfilled: i64,
        world: Id,
        id: Id,
        player: Option<Id>,
        side: &'static str,
        item: Id,
        currency: Id,
        price: Amount,
        status: &'static str,
    }
}

row! {
    struct ChangeRow {
        world: Id,
        id: Id,
        unfilled: i64,
        status: &'static str,
        closed_at: Option<Timestamp>,
    }
}

#[derive(Default)]
pub(super) struct Orders {
    /// The order that the current input placed, until it is filled or rests.
    taker: Option<OrderRow>,
    /// This batch's orders that are in the book, by world and id.
    resting: Map<(Id, Id), OrderRow>,
    /// This batch's other orders.
    ended: Vec<OrderRow>,
    /// Those that an earlier batch placed, by world and id.
    changed: Map<(Id, Id), ChangeRow>,
}

impl Orders {
    pub(super) fn add(&mut self, position: i64, input: &Event, derived: &Derived) {
        match &derived.body {
            DerivedBody::TradeMade(trade) => {
                let Some(mut row) = self.take(position, input, &trade.currency) else {
                    return;
                };
                row.unfilled -= i64::from(trade.count.0);
                if row.unfilled == 0 {
                    self.end(row, derived.at, Closure::Filled);
                } else {
                    self.taker = Some(row);
                }
            }
            DerivedBody::OrderOpened(opened) => {
                if let Some(mut row) = self.take(position, input, &opened.currency) {
                    row.until = opened.until;
                    let key = (row.world.clone(), row.id.clone());
                    self.resting.insert(key, row);
                }
            }
            DerivedBody::OrderFilled(fill) => {
                let end = (fill.left.0 == 0).then_some(Closure::Filled);
                self.change(derived, &fill.order, fill.left, end)
            }
            DerivedBody::OrderClosed(closed) => {
                self.change(derived, &closed.order, closed.count, Some(closed.reason))
            }
            _ => {}
        }
    }

    /// The row of the order that `input` placed, if it placed one. No event of a fill has that order's terms.
    fn take(&mut self, position: i64, input: &Event, currency: &Id) -> Option<OrderRow> {
        let Input::OrderPlaced(order) = &input.body else {
            return None;
        };
        Some(self.taker.take().unwrap_or_else(|| OrderRow {
            position,
            placed_at: input.at,
            until: None,
            closed_at: None,
            count: order.count.0.into(),
            unfilled: order.count.0.into(),
            world: input.world.clone(),
            id: input.id.clone(),
            player: input.player.clone(),
            side: order.side.as_str(),
            item: order.item.clone(),
            currency: currency.clone(),
            price: order.price,
            status: OPEN,
        }))
    }

    fn change(&mut self, derived: &Derived, order: &Id, left: Count, end: Option<Closure>) {
        let key = (derived.world.clone(), order.clone());
        let unfilled = left.0.into();
        if let Some(row) = self.resting.get_mut(&key) {
            row.unfilled = unfilled;
            if let Some(reason) = end
                && let Some(row) = self.resting.swap_remove(&key)
            {
                self.end(row, derived.at, reason);
            }
            return;
        }
        let row = ChangeRow {
            world: derived.world.clone(),
            id: order.clone(),
            unfilled,
            status: end.map_or(OPEN, Closure::as_str),
            closed_at: end.map(|_| derived.at),
        };
        self.changed.insert(key, row);
    }

    fn end(&mut self, row: OrderRow, at: Timestamp, reason: Closure) {
        self.ended.push(OrderRow {
            status: reason.as_str(),
            closed_at: Some(at),
            ..row
        });
    }

    pub(super) fn held_bytes(&self) -> usize {
        let placed = self.resting.len() + self.ended.len();
        // A row is held here, and then once more as it is sent.
        2 * (placed * size_of::<OrderRow>() + self.changed.len() * size_of::<ChangeRow>())
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let changed = Vec::from_iter(self.changed.into_values());
        let update = include_str!("../sql/update_orders.sql");
        execute(transaction, update, &changed).await?;
        let mut placed = self.ended;
        placed.extend(self.resting.into_values());
        placed.sort_unstable_by(|one, other| one.player.cmp(&other.player));
        copy(transaction, "orders", &placed).await
    }
}
