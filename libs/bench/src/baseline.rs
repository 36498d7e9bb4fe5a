//! The usual way to pay: one transaction that locks the wallet, updates it and inserts a ledger
//! row.
//!
//! Two more figures stand beside it: the same payouts in batches, and the rate of a binary COPY.

use std::{
    pin::pin,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use bytes::Bytes;
use futures_util::{SinkExt, TryStreamExt};
use serde::Serialize;
use tokio::task::JoinSet;
use tollgate_projections::Database;

use crate::{Options, rng::Rng};

const CLIENT_COUNTS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];
const PAYOUTS_PER_BATCH: u32 = 500;
const COPIED_ROWS: u32 = 500_000;

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Measurement {
    pub clients: u32,
    pub per_second: f64,
}

#[derive(Serialize)]
pub(crate) struct Baselines {
    /// The rate of the fastest of `baseline_runs`.
    pub baseline_per_second: f64,
    pub baseline_clients: u32,
    pub baseline_runs: Vec<Measurement>,
    pub batched_per_second: f64,
}

pub(crate) async fn measure(
    url: &str,
    &Options {
        players,
        baseline_time,
        ..
    }: &Options,
) -> Result<Baselines> {
    let admin = Database::connect(url).await?;
    let create = format!(
        "CREATE SCHEMA baseline;
         CREATE TABLE baseline.wallets (player integer PRIMARY KEY, balance bigint NOT NULL);
         CREATE TABLE baseline.ledger (id text PRIMARY KEY, player integer NOT NULL,
         amount bigint NOT NULL,
         at timestamptz NOT NULL DEFAULT now());
         INSERT INTO baseline.wallets SELECT generate_series(0, {players} - 1), 0;
         ANALYZE baseline.wallets"
    );
    admin.client.batch_execute(&create).await?;
    let mut runs = Vec::new();
    for clients in CLIENT_COUNTS {
        runs.push(one_at_a_time(url, clients, players, baseline_time).await?);
    }
    let batched_per_second = in_batches(&admin, players, baseline_time).await?;
    let best = *runs
        .iter()
        .max_by(|a, b| a.per_second.total_cmp(&b.per_second))
        .context("no baseline ran")?;
    // The tables are dropped, so that Tollgate's run neither vacuums them nor writes out their
    // pages.
    admin
        .client
        .batch_execute("DROP SCHEMA baseline CASCADE")
        .await?;
    admin.client.batch_execute("CHECKPOINT").await?;
    Ok(Baselines {
        baseline_per_second: best.per_second,
        baseline_clients: best.clients,
        baseline_runs: runs,
        batched_per_second,
    })
}

/// Binary COPY of real receipts into a table with their indexes, and no wallet to update.
pub(crate) async fn copy_ceiling(database: &Database) -> Result<f64> {
    let client = &database.client;
    let out = format!(
        "COPY (SELECT * FROM tollgate_store.payouts LIMIT {COPIED_ROWS}) TO STDOUT (FORMAT binary)"
    );
    let rows: Vec<_> = client.copy_out(&out).await?.try_collect().await?;
    let rows = Bytes::from(rows.concat());
    client
        .batch_execute("CREATE TABLE public.ceiling (LIKE tollgate_store.payouts INCLUDING ALL)")
        .await?;
    let started = Instant::now();
    let mut sink = pin!(
        client
            .copy_in("COPY public.ceiling FROM STDIN (FORMAT binary)")
            .await?
    );
    for piece in rows.chunks(256 * 1024) {
        sink.feed(rows.slice_ref(piece)).await?;
    }
    let per_second = sink.finish().await? as f64 / started.elapsed().as_secs_f64();
    client.batch_execute("DROP TABLE public.ceiling").await?;
    Ok(per_second)
}

/// One statement for many payouts, from one client, since batches would wait on each other's
/// wallets.
async fn in_batches(database: &Database, players: u32, time: Duration) -> Result<f64> {
    let pay = "WITH paid AS (INSERT INTO baseline.ledger (id, player, amount)
        SELECT * FROM unnest($1::text[], $2::integer[], $3::bigint[]) RETURNING player, amount)
        UPDATE baseline.wallets SET balance = balance + sum
        FROM (SELECT player, sum(amount) FROM paid GROUP BY 1) AS sums
        WHERE wallets.player = sums.player";
    let pay = database.client.prepare(pay).await?;
    let mut rng = Rng::new(0);
    let started = Instant::now();
    let mut payouts = 0;
    while payouts == 0 || started.elapsed() < time {
        let payout = |_| {
            (
                rng.uuid().to_string(),
                rng.below(players) as i32,
                i64::from(rng.below(100_000_000)),
            )
        };
        let (ids, payees, amounts): (Vec<_>, Vec<_>, Vec<_>) =
            (0..PAYOUTS_PER_BATCH).map(payout).collect();
        database
            .client
            .execute(&pay, &[&ids, &payees, &amounts])
            .await?;
        payouts += PAYOUTS_PER_BATCH;
    }
    Ok(f64::from(payouts) / started.elapsed().as_secs_f64())
}

async fn one_at_a_time(
    url: &str,
    clients: u32,
    players: u32,
    time: Duration,
) -> Result<Measurement> {
    let mut connections = Vec::new();
    for _ in 0..clients {
        connections.push(Database::connect(url).await?);
    }
    let started = Instant::now();
    let mut paying = JoinSet::new();
    for (client, database) in (0..).zip(connections) {
        paying.spawn(pay_until(
            database,
            Rng::new(clients * 1000 + client),
            players,
            started + time,
        ));
    }
    let payouts = paying.join_all().await.into_iter().sum::<Result<u64>>()?;
    Ok(Measurement {
        clients,
        per_second: payouts as f64 / started.elapsed().as_secs_f64(),
    })
}

/// The baseline gets prepared statements, integer keys and no rules to run, to be fair to it.
async fn pay_until(
    mut database: Database,
    mut rng: Rng,
    players: u32,
    deadline: Instant,
) -> Result<u64> {
    let client = &mut database.client;
    let lock = client
        .prepare("SELECT balance FROM baseline.wallets WHERE player = $1 FOR UPDATE")
        .await?;
    let update = client
        .prepare("UPDATE baseline.wallets SET balance = $2 WHERE player = $1")
        .await?;
    let insert = client
        .prepare("INSERT INTO baseline.ledger (id, player, amount) VALUES ($1, $2, $3)")
        .await?;
    let mut payouts = 0;
    while payouts == 0 || Instant::now() < deadline {
        let player = rng.below(players) as i32;
        let amount = i64::from(rng.below(100_000_000));
        let transaction = client.transaction().await?;
        let balance: i64 = transaction.query_one(&lock, &[&player]).await?.try_get(0)?;
        transaction
            .execute(&update, &[&player, &(balance + amount)])
            .await?;
        transaction
            .execute(&insert, &[&rng.uuid().to_string(), &player, &amount])
            .await?;
        transaction.commit().await?;
        payouts += 1;
    }
    Ok(payouts)
}
