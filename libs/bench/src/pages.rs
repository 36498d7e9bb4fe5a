//! How long each of the console's pages takes on the history that has just been written.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;
use tollgate_client::Gateway;
use tollgate_projections::Database;
use tollgate_stack::Settings;

use crate::workload::{START, WORLD};

const TRIES: usize = 3;

#[derive(Serialize)]
pub(crate) struct PageTime {
    pub page: &'static str,
    /// The slowest of three requests, the first among them, through the gateway and to the last
    /// byte.
    pub ms: f64,
}

/// The player and the receipt are ones that nothing has asked about before.
pub(crate) async fn measure(
    settings: &Settings,
    gateway: &Gateway,
    database: &Database,
) -> Result<Vec<PageTime>> {
    let chosen = "SELECT player, action_id FROM tollgate.payouts
        WHERE player = (SELECT max(player) FROM tollgate.players WHERE world = $1
        AND last_seen > first_seen) LIMIT 1";
    let chosen = database
        .client
        .query_one(chosen, &[&WORLD.as_str()])
        .await?;
    let player: &str = chosen.try_get(0)?;
    let action: &str = chosen.try_get(1)?;
    let founding = json!({
        "id": "town",
        "world": WORLD,
        "type": "town.founded",
        "at": START,
        "data": { "town": "oak" },
    });
    gateway
        .wait_for_sql(&gateway.send(founding.to_string().into()).await?.positions)
        .await?;

    let http = reqwest::Client::builder()
        .tls_certs_only([])
        .no_proxy()
        .build()?;
    let mut times = Vec::new();
    for (page, path) in [
        ("economy", "?period=all".into()),
        ("players", "/players".into()),
        ("search", "/players?q=a".into()),
        ("player", format!("/players/{player}")),
        ("receipt", format!("/actions/{action}")),
        ("towns", "/towns".into()),
        ("town", "/towns/oak".into()),
        ("wealth", "/leaderboards".into()),
        ("profession", "/leaderboards?board=professions:miner".into()),
        ("farmers", "/farmers".into()),
        ("feed", "/feed".into()),
        ("rules", "/rules".into()),
        ("changes", "/rules/changes".into()),
        ("what-if", "/whatif".into()),
        ("health", "/health".into()),
    ] {
        let address = format!("{}/console/{WORLD}{path}", settings.url);
        let mut ms = 0.0_f64;
        for _ in 0..TRIES {
            let started = Instant::now();
            let response = http.get(&address).bearer_auth(&settings.token).send().await;
            let response = response.with_context(|| format!("the {page} page did not answer"))?;
            let status = response.status();
            let body = response.text().await?;
            ms = ms.max(started.elapsed().as_secs_f64() * 1000.0);
            ensure!(status.is_success(), "the {page} page failed: {body}");
        }
        times.push(PageTime { page, ms });
    }
    Ok(times)
}
