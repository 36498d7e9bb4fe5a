//! Orders a second against a large order book, beside the same against one of a hundredth of its size.

use std::{fs, time::Duration};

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
    /// From the first byte published until the last trade shows in SQL.
    pub per_second: f64,
}

/// Half of them only buy and half only sell, so that none meets an order of their own.
struct Traders {
    workload: Workload,
    rng: Rng,
    sides: [Vec<Uuid>; 2],
}

pub(crate) async fn measure(harness: &Harness<'_>, options: &Options) -> Result<MarketSpeed> {
    let size = options.book_orders;
    let orders = size * 4;
    let players = options.players.max(4 * size / limits::OPEN_ORDERS + 2);
    let run = |world, size| {
        against(
            harness,
            Traders::new(Id::literal(world), players),
            size,
            orders,
        )
    };
    Ok(MarketSpeed {
        orders,
        small: run("market-small", size.div_ceil(100)).await?,
        large: run("market-large", size).await?,
    })
}

async fn against(
    harness: &Harness<'_>,
    mut traders: Traders,
    size: u32,
    orders: u32,
) -> Result<BookSpeed> {
    let file = harness.file("market");
    let world = traders.workload.worlds[0].clone();
    let count = async |query: &str| -> Result<i64> {
        let row = harness
            .database
            .client
            .query_one(query, &[&world.as_str()])
            .await?;
        Ok(row.try_get(0)?)
    };
    let resting = "SELECT count(*) FROM tollgate.orders WHERE world = $1 AND status = 'open'";

    fs::write(&file, traders.set_up()? + &traders.orders(size, false)?.0)?;
    harness.publish(&file).await?;
    harness.vacuum().await?;
    let before = count(resting).await?;
    ensure!(
        before == i64::from(size),
        "SQL has {before} resting orders, not {size}"
    );

    let (text, decide_time) = traders.orders(orders, true)?;
    fs::write(&file, text)?;
    fs::File::open(&file)?.sync_all()?;
    let seconds = harness.publish(&file).await?;

    let trades = traders.workload.trades;
    let found = count("SELECT count(*) FROM tollgate.trades WHERE world = $1").await?;
    ensure!(
        found as u64 == trades,
        "SQL has {found} trades, not {trades}"
    );
    let refused = count("SELECT count(*) FROM tollgate.refusals WHERE world = $1").await?;
    ensure!(
        refused == 0,
        "{refused} of the benchmark's own orders were refused"
    );
    verify_wallets(harness, &traders.workload).await?;
    Ok(BookSpeed {
        resting: [before, count(resting).await?],
        trades,
        rules_per_second: f64::from(orders) / decide_time.as_secs_f64(),
        per_second: f64::from(orders) / seconds,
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
        }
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
    ///
    /// Gives the time that the rules took, too.
    fn orders(&mut self, count: u32, is_taken: bool) -> Result<(String, Duration)> {
        let before = self.workload.decide_time;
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
        Ok((text, self.workload.decide_time - before))
    }
}
