//! Measures paid actions a second, from publish to visible in SQL, beside a transaction for each payout.
//!
//! Both run on the same Postgres in the same run, so their ratio holds across machines better than either.

pub mod sims;

mod baseline;
mod night;
mod pages;
mod reading;
mod workload;

use std::{
    fs::File,
    io::BufReader,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tollgate_client::{Gateway, Published};
use tollgate_projections::Database;
use tollgate_stack::{Settings, Stack};

use crate::workload::{Expected, WORLD};

#[derive(Clone, Copy)]
pub struct Options {
    pub players: u32,
    pub actions: u64,
    pub night_players: u32,
    /// For each client count of the baseline.
    pub baseline_time: Duration,
}

#[derive(Serialize)]
pub struct Report {
    pub players: u32,
    pub actions: u64,
    pub paid_actions: u64,
    pub seconds: f64,
    /// From the first byte published until the last receipt and balance show in SQL.
    pub paid_per_second: f64,
    /// At the best of `baseline_runs`.
    pub baseline_per_second: f64,
    pub baseline_clients: u32,
    pub ratio: f64,
    pub baseline_runs: Vec<baseline::Run>,
    /// What the logs and the tables with their indexes grew by.
    pub bytes_per_action: u64,
    /// How many wallets in SQL were found equal to those that the same events give in memory.
    pub wallets_verified: usize,
    pub reading: reading::Reading,
    pub pages: Vec<pages::PageTime>,
    pub night_players: u32,
    /// From the clock's advance until the whole night shows in SQL.
    pub night_seconds: f64,
    pub cores: usize,
    pub nats_version: String,
    pub nats_syncs_each_commit: bool,
    pub postgres_version: String,
}

/// `stack` must be running, and new.
pub async fn run(stack: &Stack, settings: &Settings, options: Options) -> Result<Report> {
    let gateway = Gateway::new(&settings.url, &settings.token)?;
    let database = Database::connect(&settings.database_url).await?;
    let (setup, actions) = (stack.folder().join("setup.jsonl"), stack.folder().join("actions.jsonl"));

    tracing::info!(
        "writing {} actions for {} players, and what they should pay",
        options.actions,
        options.players
    );
    let (setup_file, actions_file) = (File::create(&setup)?, File::create(&actions)?);
    let expected =
        tokio::task::spawn_blocking(move || workload::write(options, setup_file, actions_file)).await??;
    publish(&gateway, &setup).await?;

    tracing::info!("baseline: one transaction a payout");
    let baseline_runs = baseline::sweep(&settings.database_url, options).await?;
    let best = *baseline_runs
        .iter()
        .max_by(|a, b| a.per_second.total_cmp(&b.per_second))
        .context("no baseline ran")?;

    tracing::info!("Tollgate: publishing, until the last receipt shows in SQL");
    let bytes_before = disk_bytes(stack, &database).await?;
    let started = Instant::now();
    publish(&gateway, &actions).await?;
    let seconds = started.elapsed().as_secs_f64();

    verify(&database, &expected).await?;
    let bytes_per_action = disk_bytes(stack, &database).await?.saturating_sub(bytes_before) / options.actions;

    tracing::info!("auditing and querying");
    let reading = reading::measure(&settings.nats_url, &database).await?;

    tracing::info!("the console's pages");
    let pages = pages::measure(settings, &gateway, &database).await?;

    tracing::info!("a night for {} players", options.night_players);
    let night_seconds = night::measure(&gateway, &database, stack.folder(), options.night_players).await?;
    let paid_per_second = expected.paid_actions as f64 / seconds;
    Ok(Report {
        players: options.players,
        actions: options.actions,
        paid_actions: expected.paid_actions,
        seconds,
        paid_per_second,
        baseline_per_second: best.per_second,
        baseline_clients: best.clients,
        ratio: paid_per_second / best.per_second,
        baseline_runs,
        bytes_per_action,
        night_players: options.night_players,
        night_seconds,
        reading,
        pages,
        wallets_verified: expected.wallets.len(),
        cores: std::thread::available_parallelism()?.get(),
        nats_version: stack.nats_version().into(),
        nats_syncs_each_commit: stack.nats_syncs_each_commit(),
        postgres_version: database.client.query_one("SHOW server_version", &[]).await?.try_get(0)?,
    })
}

/// What `tollgate publish FILE --wait` does.
async fn publish(gateway: &Gateway, file: &Path) -> Result<()> {
    let mut published = Published::default();
    gateway.publish(BufReader::with_capacity(1 << 16, File::open(file)?), &mut published, |_| {}).await?;
    ensure!(published.rejected == 0, "{} of the benchmark's events were rejected", published.rejected);
    Ok(gateway.wait_for_sql(&published.positions()).await?)
}

async fn verify(database: &Database, expected: &Expected) -> Result<()> {
    let totals =
        "SELECT (SELECT count(*) FROM tollgate.payouts), (SELECT sum(balance) = 0 FROM tollgate.balances)";
    let totals = database.client.query_one(totals, &[]).await?;
    let receipts = totals.try_get::<_, i64>(0)? as u64;
    ensure!(receipts == expected.paid_actions, "SQL has {receipts} receipts, not {}", expected.paid_actions);
    ensure!(totals.try_get::<_, bool>(1)?, "the balances in SQL do not sum to zero");
    let wallets = database.wallets(&WORLD).await?;
    ensure!(
        wallets.len() == expected.wallets.len(),
        "SQL has {} wallets, not {}",
        wallets.len(),
        expected.wallets.len()
    );
    for (player, balance) in wallets {
        let due = expected.wallets.get(player.as_str()).copied().unwrap_or_default();
        ensure!(balance == due, "{player} has {balance} in SQL, and should have {due}");
    }
    Ok(())
}

async fn disk_bytes(stack: &Stack, database: &Database) -> Result<u64> {
    fn size(path: &Path) -> u64 {
        match path.read_dir() {
            Ok(entries) => entries.flatten().map(|entry| size(&entry.path())).sum(),
            Err(_) => path.metadata().map_or(0, |file| file.len()),
        }
    }
    let tables: i64 =
        database.client.query_one("SELECT pg_database_size(current_database())", &[]).await?.try_get(0)?;
    Ok(size(&stack.folder().join("nats")) + tables as u64)
}
