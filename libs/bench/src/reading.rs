//! How quickly the history that has just been written can be checked and read.

use std::{process::Stdio, time::Instant};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{harness::Harness, workload::WORLD};

#[derive(Serialize)]
pub(crate) struct ReadTimes {
    /// The speed of `audit --logs-only`.
    pub replayed_per_second: f64,
    pub explain_ms: f64,
    pub statement_ms: f64,
    pub daily_report_ms: f64,
}

/// Each query is timed once, for a player and an action that nothing has asked about before.
pub(crate) async fn measure(harness: &Harness<'_>) -> Result<ReadTimes> {
    let replayed_per_second = audit_speed(harness).await?;
    let database = &harness.database;
    let first = database
        .client
        .query_one(
            "SELECT player, action_id FROM tollgate.payouts LIMIT 1",
            &[],
        )
        .await?;
    let player: &str = first.try_get(0)?;
    let action: &str = first.try_get(1)?;
    let action = action.parse().map_err(anyhow::Error::msg)?;
    let explain = async {
        Ok(database.caused_by(&WORLD, &action).await?.len()
            * usize::from(database.rule_book(&WORLD, 1).await?.is_some()))
    };
    let rows =
        async |query: &str, value: &str| Ok(database.client.query(query, &[&value]).await?.len());
    Ok(ReadTimes {
        replayed_per_second,
        explain_ms: timed(explain).await?,
        statement_ms: timed(rows(
            "SELECT * FROM tollgate.statements WHERE world = 'bench' AND player = $1",
            player,
        ))
        .await?,
        daily_report_ms: timed(rows(
            "SELECT * FROM tollgate.daily_flows WHERE world = $1",
            &WORLD,
        ))
        .await?,
    })
}

/// The audit runs in a process of its own, as an auditor's does, since this one's heap is
/// fragmented.
async fn audit_speed(harness: &Harness<'_>) -> Result<f64> {
    #[derive(Deserialize)]
    struct Report {
        payouts: u64,
    }
    let mut audit = harness.tollgate(&["audit", "--logs-only", "--json"])?;
    let started = Instant::now();
    let ran = audit
        .stdout(Stdio::piped())
        .spawn()?
        .wait_with_output()
        .await?;
    let seconds = started.elapsed().as_secs_f64();
    let report = String::from_utf8_lossy(&ran.stdout);
    ensure!(
        ran.status.success(),
        "the audit was not clean ({}): {report}",
        ran.status
    );
    Ok(serde_json::from_str::<Report>(&report)?.payouts as f64 / seconds)
}

async fn timed(rows: impl Future<Output = Result<usize>>) -> Result<f64> {
    let started = Instant::now();
    ensure!(rows.await? > 0, "a timed query found nothing");
    Ok(started.elapsed().as_secs_f64() * 1000.0)
}
