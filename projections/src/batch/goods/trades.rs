//! Each trade, and the prices of those that stand, by the quarter hour.

use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{Derived, DerivedBody, Trade},
    input::Side,
};
use uuid::Uuid;

use crate::{
    batch::{fold::ENTRY_BYTES, quarter::quarter_of, reversed::Reversed},
    copy::{ByPlayer, OfPlayer},
    database::Transaction,
    error::Error,
    rows::{row, upsert},
};

row! {
    struct TradeRow {
        position: i64,
        at: Timestamp,
        received_at: Timestamp,
        count: i64,
        id: Uuid,
        world: Id,
        cause: Id,
        item: Id,
        instance: Option<Id>,
        currency: Id,
        price: Amount,
        fee: Amount,
        buyer: Id,
        seller: Id,
        buy_order: Id,
        sell_order: Id,
        resting: Option<&'static str>,
    }
}

impl OfPlayer for TradeRow {
    fn player(&self) -> Option<&str> {
        Some(&self.buyer)
    }
}

row! {
    struct PriceRow {
        world: Id,
        item: Id,
        currency: Id,
        quarter: Timestamp,
        first_at: Timestamp,
        last_at: Timestamp,
        trades: i64,
        volume: i64,
        total: Amount,
        open: Amount,
        high: Amount,
        low: Amount,
        close: Amount,
    }
}

#[derive(Default)]
pub(super) struct Trades {
    rows: ByPlayer<TradeRow>,
    /// By world, item, currency and quarter hour.
    prices: Map<(Id, Id, Id, Timestamp), PriceRow>,
    reversed: Reversed,
}

impl Trades {
    pub(super) fn add(&mut self, position: i64, received_at: Timestamp, derived: &Derived) {
        match &derived.body {
            DerivedBody::TradeMade(trade) => {
                self.add_price(derived, trade);
                self.rows.push(TradeRow {
                    position,
                    at: derived.at,
                    received_at,
                    count: trade.count.0.into(),
                    id: derived.id,
                    world: derived.world.clone(),
                    cause: derived.cause.clone(),
                    item: trade.item.clone(),
                    instance: trade.instance.clone(),
                    currency: trade.currency.clone(),
                    price: trade.price,
                    fee: trade.fee,
                    buyer: trade.buyer.clone(),
                    seller: trade.seller.clone(),
                    buy_order: trade.buy_order.clone(),
                    sell_order: trade.sell_order.clone(),
                    resting: trade.resting.map(Side::as_str),
                });
            }
            _ => self.reversed.add(derived),
        }
    }

    fn add_price(&mut self, Derived { world, at, .. }: &Derived, trade: &Trade) {
        let quarter = quarter_of(*at);
        let key = (
            world.clone(),
            trade.item.clone(),
            trade.currency.clone(),
            quarter,
        );
        let row = self.prices.entry(key).or_insert_with(|| PriceRow {
            world: world.clone(),
            item: trade.item.clone(),
            currency: trade.currency.clone(),
            quarter,
            first_at: *at,
            last_at: *at,
            trades: 0,
            volume: 0,
            total: Amount::ZERO,
            open: trade.price,
            high: trade.price,
            low: trade.price,
            close: trade.price,
        });
        row.trades += 1;
        row.volume += i64::from(trade.count.0);
        row.total += trade.total();
        row.high = row.high.max(trade.price);
        row.low = row.low.min(trade.price);
        if *at < row.first_at {
            row.first_at = *at;
            row.open = trade.price;
        }
        if *at >= row.last_at {
            row.last_at = *at;
            row.close = trade.price;
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.rows.held_bytes() + self.prices.len() * ENTRY_BYTES + self.reversed.held_bytes()
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        self.rows.write(transaction, "trades").await?;
        let prices = Vec::from_iter(self.prices.into_values());
        let merge = include_str!("../sql/merge_prices.sql");
        upsert(transaction, "prices", merge, &prices).await?;
        let reverse = include_str!("../sql/reverse_trades.sql");
        self.reversed.write(transaction, reverse).await
    }
}
