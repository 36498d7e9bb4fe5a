//! The resting orders for one item in one currency, by price and then time.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use tollgate_events::{Amount, Id, input::Side};

/// So that a last price is left when the latest trades are reversed.
const KEPT_PRICES: usize = 16;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct OrderBook {
    buys: Half,
    sells: Half,
    /// The latest orders that traded on arrival, newest last, each with its last price.
    traded: VecDeque<(Id, Amount)>,
}

#[derive(Default, Serialize, Deserialize)]
struct Half {
    /// By [`rank`], so that the best comes first on either side.
    levels: BTreeMap<Amount, Level>,
    count: u64,
}

/// The orders at one price.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Level {
    /// By serial number.
    pub orders: BTreeMap<u64, Id>,
    pub count: u64,
}

/// It is its own inverse.
fn rank(side: Side, price: Amount) -> Amount {
    match side {
        Side::Buy => -price,
        Side::Sell => price,
    }
}

impl OrderBook {
    /// The best price first.
    pub(crate) fn levels(&self, side: Side) -> impl Iterator<Item = (Amount, &Level)> {
        let levels = self.half(side).levels.iter();
        levels.map(move |(ranked, level)| (rank(side, *ranked), level))
    }

    /// How many items all the orders on a side are for.
    pub(crate) fn count(&self, side: Side) -> u64 {
        self.half(side).count
    }

    /// The resting orders that an order on `side` can trade with, in the order that it would.
    pub(crate) fn crossed_by(&self, side: Side, price: Amount) -> impl Iterator<Item = &Id> {
        let resting = side.opposite();
        let levels = self.half(resting).levels.range(..=rank(resting, price));
        levels.flat_map(|(_, level)| level.orders.values())
    }

    pub(crate) fn last_price(&self) -> Option<Amount> {
        Some(self.traded.back()?.1)
    }

    pub(super) fn note_price(&mut self, taker: &Id, price: Amount) {
        if self.traded.back().is_some_and(|(last, _)| last == taker) {
            self.traded.pop_back();
        }
        if self.traded.len() == KEPT_PRICES {
            self.traded.pop_front();
        }
        self.traded.push_back((taker.clone(), price));
    }

    pub(crate) fn forget_price(&mut self, taker: &Id) {
        self.traded.retain(|(order, _)| order != taker);
    }

    pub(super) fn add(&mut self, side: Side, price: Amount, (serial, id): (u64, &Id), count: u32) {
        let half = self.half_mut(side);
        let level = half.levels.entry(rank(side, price)).or_default();
        level.orders.insert(serial, id.clone());
        level.count += u64::from(count);
        half.count += u64::from(count);
    }

    /// `ended` is the serial number of the order, if nothing is left of it.
    pub(super) fn take(&mut self, side: Side, price: Amount, count: u32, ended: Option<u64>) {
        let half = self.half_mut(side);
        let ranked = rank(side, price);
        let level = half
            .levels
            .get_mut(&ranked)
            .expect("an open order is in its book");
        level.count -= u64::from(count);
        half.count -= u64::from(count);
        if let Some(serial) = ended {
            level.orders.remove(&serial);
        }
        if level.orders.is_empty() {
            assert_eq!(level.count, 0, "a level counts only its orders");
            half.levels.remove(&ranked);
        }
    }

    fn half(&self, side: Side) -> &Half {
        match side {
            Side::Buy => &self.buys,
            Side::Sell => &self.sells,
        }
    }

    fn half_mut(&mut self, side: Side) -> &mut Half {
        match side {
            Side::Buy => &mut self.buys,
            Side::Sell => &mut self.sells,
        }
    }
}
