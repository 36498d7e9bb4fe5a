//! The usual way to pay: one transaction that locks the wallet, updates it and inserts a ledger row.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use tokio::task::JoinSet;
use tollgate_projections::Database;

use crate::{Options, workload::Random};

const CLIENT_COUNTS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Run {
    pub clients: u32,
    pub per_second: f64,
}

pub(crate) async fn sweep(url: &str, Options { players, baseline_time, .. }: Options) -> Result<Vec<Run>> {
    let admin = Database::connect(url).await?;
    let create = format!(
        "CREATE SCHEMA baseline;
         CREATE TABLE baseline.wallets (player integer PRIMARY KEY, balance bigint NOT NULL);
         CREATE TABLE baseline.ledger (id text PRIMARY KEY, player integer NOT NULL, amount bigint NOT NULL,
                                       at timestamptz NOT NULL DEFAULT now());
         INSERT INTO baseline.wallets SELECT generate_series(0, {players} - 1), 0;
         ANALYZE baseline.wallets"
    );
    admin.client.batch_execute(&create).await?;
    let mut runs = Vec::new();
    for clients in CLIENT_COUNTS {
        runs.push(measure(url, clients, players, baseline_time).await?);
    }
    // So that Tollgate's run neither vacuums these tables nor writes out their pages.
    admin.client.batch_execute("DROP SCHEMA baseline CASCADE").await?;
    admin.client.batch_execute("CHECKPOINT").await?;
    Ok(runs)
}

async fn measure(url: &str, clients: u32, players: u32, time: Duration) -> Result<Run> {
    let mut connections = Vec::new();
    for _ in 0..clients {
        connections.push(Database::connect(url).await?);
    }
    let (started, mut paying) = (Instant::now(), JoinSet::new());
    for (client, database) in (0..).zip(connections) {
        paying.spawn(pay_until(database, Random::new(clients * 1000 + client), players, started + time));
    }
    let payouts = paying.join_all().await.into_iter().sum::<Result<u64>>()?;
    Ok(Run { clients, per_second: payouts as f64 / started.elapsed().as_secs_f64() })
}

/// With prepared statements, integer keys and no rules to run, so as to be fair to it.
async fn pay_until(
    mut database: Database,
    mut random: Random,
    players: u32,
    deadline: Instant,
) -> Result<u64> {
    let client = &mut database.client;
    let lock = client.prepare("SELECT balance FROM baseline.wallets WHERE player = $1 FOR UPDATE").await?;
    let update = client.prepare("UPDATE baseline.wallets SET balance = $2 WHERE player = $1").await?;
    let insert =
        client.prepare("INSERT INTO baseline.ledger (id, player, amount) VALUES ($1, $2, $3)").await?;
    let mut payouts = 0;
    while payouts == 0 || Instant::now() < deadline {
        let (player, amount) = (random.below(players) as i32, i64::from(random.below(100_000_000)));
        let transaction = client.transaction().await?;
        let balance: i64 = transaction.query_one(&lock, &[&player]).await?.try_get(0)?;
        transaction.execute(&update, &[&player, &(balance + amount)]).await?;
        transaction.execute(&insert, &[&random.uuid().to_string(), &player, &amount]).await?;
        transaction.commit().await?;
        payouts += 1;
    }
    Ok(payouts)
}
