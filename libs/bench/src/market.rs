//! Orders a second against a large order book, beside the same against one of a hundredth of its size.

use std::{
    fs,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;
use tollgate_events::{Id, limits};
use uuid::Uuid;

use crate::{
    Options,
    harness::Harness,
    rng::Rng,
    verify::verify_wallets,
    workload::{START, Workload},
};

/// Buy orders rest at this many prices, and sell orders at as many above them.
const PRICES: u32 = 1000;
const ORDERS_PER_WRITE: u32 = 1000;
const RESTING: &str = "SELECT count(*) FROM tollgate.orders WHERE world = $1 AND status = 'open'";

#[derive(Serialize)]
pub(crate) struct MarketSpeed {
    pub orders: u32,
    pub small: BookSpeed,
    pub large: BookSpeed,
}

#[derive(Serialize)]
pub(crate) struct BookSpeed {
    /// Before the measured orders, and after them.
    pub resting: [i64; 2],
    pub trades: u64,
    /// Removing duplicates, and all three services' rules, on one thread.
    pub rules_per_second: f64,
    /// From the first byte published until payout has stored the last trade.
    pub per_second: f64,
    /// The same, until it shows in SQL.
    pub sql_per_second: f64,
}

/// Half of them only buy and half only sell, so that none meets an order of their own.
struct Traders {
    workload: Workload,
    rng: Rng,
    sides: [Vec<Uuid>; 2],
    /// Of the measured orders.
    rules_time: Duration,
    matching_time: Duration,
    sql_s: f64,
}

pub(crate) async fn measure(harness: &Harness<'_>, options: &Options) -> Result<MarketSpeed> {
    let sizes = [options.book_orders.div_ceil(100), options.book_orders];
    let each_turn = 2 * sizes[1];
    let players = options.players.max(4 * sizes[1] / limits::OPEN_ORDERS + 2);
    let mut books =
        ["market-small", "market-large"].map(|world| Traders::new(Id::literal(world), players));
    for (traders, size) in books.iter_mut().zip(sizes) {
        traders.fill_book(harness, size).await?;
    }
    // In this order, neither the tables' growth nor the machine's drift favours one book.
    for turn in [[0, 1], [1, 0]] {
        let mut texts = [String::new(), String::new()];
        for done in (0..each_turn).step_by(ORDERS_PER_WRITE as usize) {
            for (traders, text) in books.iter_mut().zip(&mut texts) {
                let before = traders.workload.decide_time;
                *text += &traders.orders(ORDERS_PER_WRITE.min(each_turn - done), true)?;
                traders.rules_time += traders.workload.decide_time - before;
            }
        }
        for book in turn {
            books[book].time(harness, &texts[book], each_turn).await?;
        }
    }
    let orders = 2 * each_turn;
    Ok(MarketSpeed {
        orders,
        small: books[0].verified(harness, sizes[0], orders).await?,
        large: books[1].verified(harness, sizes[1], orders).await?,
    })
}

impl Traders {
    fn new(world: Id, players: u32) -> Self {
        let mut rng = Rng::new(players);
        let sides = [(); 2].map(|()| (0..players / 2).map(|_| rng.uuid()).collect());
        Self {
            workload: Workload::new(vec![world], 0),
            rng,
            sides,
            rules_time: Duration::ZERO,
            matching_time: Duration::ZERO,
            sql_s: 0.0,
        }
    }

    async fn fill_book(&mut self, harness: &Harness<'_>, size: u32) -> Result<()> {
        let file = harness.file("market");
        fs::write(&file, self.set_up()? + &self.orders(size, false)?)?;
        harness.publish(&file).await?;
        let found = self.count(harness, RESTING).await?;
        ensure!(
            found == i64::from(size),
            "SQL has {found} resting orders, not {size}"
        );
        Ok(())
    }

    async fn time(&mut self, harness: &Harness<'_>, text: &str, orders: u32) -> Result<()> {
        let file = harness.file("market");
        fs::write(&file, text)?;
        fs::File::open(&file)?.sync_all()?;
        harness.vacuum().await?;
        let last = harness.stored_inputs().await? + u64::from(orders);
        let started = Instant::now();
        let matched = async {
            while harness.position_of("payout").await < Some(last) {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            Ok(started.elapsed())
        };
        let (matching_time, sql_s) = tokio::try_join!(matched, harness.publish(&file))?;
        self.matching_time += matching_time;
        self.sql_s += sql_s;
        Ok(())
    }

    async fn verified(&self, harness: &Harness<'_>, size: u32, orders: u32) -> Result<BookSpeed> {
        let trades = self.workload.trades;
        let query = "SELECT count(*) FROM tollgate.trades WHERE world = $1";
        let found = self.count(harness, query).await?;
        ensure!(
            found as u64 == trades,
            "SQL has {found} trades, not {trades}"
        );
        let query = "SELECT count(*) FROM tollgate.refusals WHERE world = $1";
        let refused = self.count(harness, query).await?;
        ensure!(
            refused == 0,
            "{refused} of the benchmark's own orders were refused"
        );
        verify_wallets(harness, &self.workload).await?;
        let orders = f64::from(orders);
        Ok(BookSpeed {
            resting: [size.into(), self.count(harness, RESTING).await?],
            trades,
            rules_per_second: orders / self.rules_time.as_secs_f64(),
            per_second: orders / self.matching_time.as_secs_f64(),
            sql_per_second: orders / self.sql_s,
        })
    }

    async fn count(&self, harness: &Harness<'_>, query: &str) -> Result<i64> {
        let world = self.workload.worlds[0].as_str();
        let row = harness.database.client.query_one(query, &[&world]).await?;
        Ok(row.try_get(0)?)
    }

    fn set_up(&mut self) -> Result<String> {
        let rules = json!({ "rules": { "items": { "ore": {} }, "market": { "fee": "0.02" } } });
        let mut text =
            self.workload
                .event_line(0, "world.created", START, None, &rules.to_string());
        let grants = [
            json!({ "amount": 10_u64.pow(12) }),
            json!({ "amount": limits::COUNT, "item": "ore" }),
        ];
        for (players, mut grant) in self.sides.iter().zip(grants) {
            for player in players {
                grant["from"] = json!({ "kind": "system", "owner": "start" });
                grant["to"] = json!({ "kind": "player", "owner": player });
                let data = json!({ "reason": "start", "moves": [grant] }).to_string();
                text += &self.workload.event_line(
                    0,
                    "transaction.requested",
                    START,
                    Some(*player),
                    &data,
                );
            }
        }
        self.workload.apply(&text)?;
        Ok(text)
    }

    /// With `is_taken`, each order that rests is followed by one that takes as much from the best prices.
    fn orders(&mut self, count: u32, is_taken: bool) -> Result<String> {
        let mut text = String::new();
        let mut applied = 0;
        let mut last = (false, 0);
        for index in 0..count {
            let (is_buy, price, units) = if is_taken && index % 2 == 1 {
                let (was_buy, units) = last;
                (!was_buy, if was_buy { 1 } else { 2 * PRICES }, units)
            } else {
                last = (self.rng.below(2) == 0, 1 + self.rng.below(10));
                let lowest = if last.0 { 1 } else { PRICES + 1 };
                (last.0, lowest + self.rng.below(PRICES), last.1)
            };
            let players = &self.sides[usize::from(!is_buy)];
            let player = players[self.rng.below(players.len() as u32) as usize];
            let side = if is_buy { "buy" } else { "sell" };
            let data =
                format!(r#"{{"side":"{side}","item":"ore","count":{units},"price":{price}}}"#);
            text += &self
                .workload
                .event_line(0, "order.placed", START, Some(player), &data);
            if (index + 1) % ORDERS_PER_WRITE == 0 || index + 1 == count {
                self.workload.apply(&text[applied..])?;
                applied = text.len();
            }
        }
        Ok(text)
    }
}
