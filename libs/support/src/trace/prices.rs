//! What items were worth before the first source. Later prices may be the ring's own doing.

use std::collections::VecDeque;

use serde::Deserialize;
use tollgate_events::{Amount, Id, Map, Quantity, ledger::Asset};

/// An item's worth is the median price of this many of its latest trades.
pub const PRICE_TRADES: usize = 21;

/// An entry of the book's `items`.
#[derive(Debug, Clone, Deserialize)]
pub struct BookPrice {
    buy: Option<Quantity>,
    sell: Option<Quantity>,
    currency: Option<Id>,
}

#[derive(Debug, Clone)]
pub struct Prices {
    pub(super) currency: Id,
    book: Map<Id, BookPrice>,
    /// By item and currency, oldest first.
    trades: Map<(Id, Id), VecDeque<Amount>>,
}

impl Prices {
    /// `currency` is the world's own.
    pub fn new(currency: Id, book: Map<Id, BookPrice>) -> Self {
        Self {
            currency,
            book,
            trades: Map::default(),
        }
    }

    /// Takes the trades before the first source, oldest first.
    pub fn note_trade(&mut self, item: &Id, currency: &Id, price: Amount) {
        let latest = (self.trades.entry((item.clone(), currency.clone()))).or_default();
        if latest.len() == PRICE_TRADES {
            latest.pop_front();
        }
        latest.push_back(price);
    }

    /// What `amount` of `asset` is worth in `currency`.
    pub(super) fn worth(&self, asset: &Asset, amount: Amount, currency: &Id) -> Option<Amount> {
        let item = match asset {
            Asset::Currency(own) => return (own == currency).then_some(amount),
            Asset::Item(item) => item,
        };
        let each = self.on_the_market(item, currency);
        let each = each.or_else(|| self.in_the_book(item, currency))?;
        Some(each.times(amount.to_count().0))
    }

    fn on_the_market(&self, item: &Id, currency: &Id) -> Option<Amount> {
        let latest = self.trades.get(&(item.clone(), currency.clone()))?;
        let mut prices = Vec::from_iter(latest.iter().copied());
        prices.sort_unstable();
        prices.get(prices.len() / 2).copied()
    }

    fn in_the_book(&self, item: &Id, currency: &Id) -> Option<Amount> {
        let entry = self.book.get(item)?;
        let is_in_it = entry.currency.as_ref().unwrap_or(&self.currency) == currency;
        let price = entry.buy.or(entry.sell).filter(|_| is_in_it)?;
        Some(price.amount())
    }
}
