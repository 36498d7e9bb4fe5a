//! How quickly the history that has just been written can be checked and read.

use std::{sync::Arc, time::Instant};

use anyhow::{Result, ensure};
use serde::Serialize;
use tollgate_audit::Scope;
use tollgate_projections::Database;
use tollgate_runtime::Broker;

use crate::workload::WORLD;

#[derive(Serialize)]
pub(crate) struct Reading {
    /// Of `audit --logs-only`.
    pub replayed_per_second: f64,
    pub explain_ms: f64,
    pub statement_ms: f64,
    pub daily_report_ms: f64,
}

/// Each query is timed once, for a player and an action that nothing has asked about before.
pub(crate) async fn measure(nats_url: &str, database: &Database) -> Result<Reading> {
    let (broker, started) = (Broker::connect(nats_url).await?, Instant::now());
    let report = tollgate_audit::audit(&broker, None, Scope::default(), Arc::new(|_| {})).await?;
    let replayed_per_second = report.payouts as f64 / started.elapsed().as_secs_f64();
    ensure!(report.mismatches == 0, "the audit found {} mismatches", report.mismatches);

    let first =
        database.client.query_one("SELECT player, action_id FROM tollgate.payouts LIMIT 1", &[]).await?;
    let (player, action): (&str, &str) = (first.try_get(0)?, first.try_get(1)?);
    let action = action.parse().map_err(anyhow::Error::msg)?;
    let explain = async {
        Ok(database.caused_by(&WORLD, &action).await?.len()
            * usize::from(database.rule_book(&WORLD, 1).await?.is_some()))
    };
    let rows = async |query: &str, value: &str| Ok(database.client.query(query, &[&value]).await?.len());
    Ok(Reading {
        replayed_per_second,
        explain_ms: timed(explain).await?,
        statement_ms: timed(rows(
            "SELECT * FROM tollgate.statements WHERE world = 'bench' AND player = $1",
            player,
        ))
        .await?,
        daily_report_ms: timed(rows("SELECT * FROM tollgate.daily_flows WHERE world = $1", &WORLD)).await?,
    })
}

async fn timed(rows: impl Future<Output = Result<usize>>) -> Result<f64> {
    let started = Instant::now();
    ensure!(rows.await? > 0, "a timed query found nothing");
    Ok(started.elapsed().as_secs_f64() * 1000.0)
}
