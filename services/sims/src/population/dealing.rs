//! The requests with which sims buy and sell, on the market or in the shop.

use tollgate_events::{
    Amount, Count, Id,
    input::{Input, MarketOrder, Order, Sale, Side},
};

use super::{Environment, knowledge::Knowledge, sheet::Sheet};
use crate::{DAY_S, HOUR_S, Seconds};

/// How long a sim leaves its goods on offer.
const ASK_S: Seconds = 3 * DAY_S;
/// An order that is meant to trade at once rests this long, if another sim was quicker.
const TAKE_S: Seconds = HOUR_S;
/// Nobody adds to this many offers of one item.
const GLUT: usize = 12;
/// The most of one item in an order.
const LARGEST_LOT: u64 = 200;

/// Where an item is cheapest for a sim.
pub(super) struct Quote {
    pub price: Amount,
    /// How many the market has at that price. `None` is the shop.
    on_offer: Option<u64>,
}

impl Environment {
    pub(super) fn quote(&self, sim: &Id, item: &Id) -> Option<Quote> {
        let now = self.link.now();
        let Knowledge { market, prices, .. } = &self.knowledge;
        let in_shop = prices.in_shop(item);
        let limit = in_shop.or_else(|| Some(prices.worth(item)?.times(2)))?;
        let offer = market.best(Side::Buy, item, now);
        match offer.filter(|(price, _)| *price <= limit && !market.has_order_of(sim, item, now)) {
            Some((price, count)) => Some(Quote {
                price,
                on_offer: Some(count),
            }),
            None => in_shop.map(|price| Quote {
                price,
                on_offer: None,
            }),
        }
    }

    /// Buys up to `wanted` where it is cheapest, for no more than `budget` and what the sim has.
    pub(super) fn buy(&self, sim: &Id, item: &Id, wanted: u64, budget: Amount) -> Option<Input> {
        let Quote { price, on_offer } = self.quote(sim, item)?;
        let budget = budget.min(self.link.balance(sim)).max(Amount::ZERO);
        let affordable = budget.millionths() / price.millionths().max(1);
        let count = wanted.min(affordable.min(LARGEST_LOT.into()) as u64);
        (count > 0).then(|| match on_offer {
            Some(on_offer) => order(Side::Buy, item, count.min(on_offer), price, TAKE_S),
            None => Input::ShopOrdered(Order {
                item: item.clone(),
                level: None,
                count: Count::unless_one(count as u32),
            }),
        })
    }

    /// Sells to the best bidder or to the shop, or else makes an offer if anyone could want it.
    pub(super) fn sell(&mut self, sheet: &Sheet, item: &Id, count: u64) -> Option<Input> {
        let now = self.link.now();
        let Knowledge { market, prices, .. } = &self.knowledge;
        let count = count.min(LARGEST_LOT);
        if count == 0 || market.has_order_of(&sheet.id, item, now) {
            return None;
        }
        let worth = prices.worth(item);
        let bought_back = prices.bought_back(item);
        let bid = market.best(Side::Sell, item, now).filter(|(bid, _)| {
            Some(*bid) > bought_back && worth.is_some_and(|worth| bid.times(3) >= worth)
        });
        if let Some((bid, wanted)) = bid {
            return Some(order(Side::Sell, item, count.min(wanted), bid, TAKE_S));
        }
        if bought_back.is_some() {
            return Some(Input::SaleRequested(Sale {
                item: item.clone(),
                instance: None,
                count: Some(Count(count as u32)),
            }));
        }
        let worth = worth.filter(|_| prices.is_wanted(item) && market.offers(item, now) < GLUT)?;
        let percent = i128::from(self.rng.between(85, 115));
        let cents = (worth.millionths() * percent / 1_000_000).max(1);
        let price = Amount::from_millionths(cents * 10_000);
        Some(order(Side::Sell, item, count, price, ASK_S))
    }
}

fn order(side: Side, item: &Id, count: u64, price: Amount, lasts_s: Seconds) -> Input {
    Input::OrderPlaced(Box::new(MarketOrder {
        side,
        item: item.clone(),
        count: Count(count as u32),
        price,
        currency: None,
        duration_s: Some(Count(lasts_s as u32)),
    }))
}
