//! How long each of the console's pages takes on the history that has just been written.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::json;
use tollgate_client::Gateway;
use tollgate_events::Id;
use tollgate_projections::Database;
use tollgate_stack::Settings;

use crate::{
    ring::{self, DUPE, DUPER, REVERSAL},
    workload::{START, WORLD},
};

const TRIES: usize = 3;
/// The one page that belongs to no world.
const KEYS: &str = "/keys";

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
    ring::play(gateway).await?;
    let alert = "SELECT id FROM tollgate.alerts WHERE (world, subject) = ($1, $2) ORDER BY day DESC LIMIT 1";
    let alert = async |faucet: &str| -> Result<Option<String>> {
        let found = database
            .client
            .query_opt(alert, &[&WORLD.as_str(), &faucet])
            .await?;
        Ok(found.map(|row| row.try_get(0)).transpose()?)
    };
    let dupe_alert = alert("grant:quest")
        .await?
        .context("the dupe raised no alert")?;
    // It has every player behind it.
    let pay_alert = alert("labour")
        .await?
        .context("the actions' pay raised no alert")?;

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
        ("history", format!("/players/{player}/history")),
        ("balance", format!("/players/{player}/balance?at={START}")),
        (
            "statement",
            format!("/players/{player}/statement?from={START}"),
        ),
        ("statement CSV", format!("/players/{player}/statement.csv")),
        ("export", format!("/players/{player}/export")),
        ("event", format!("/actions/{DUPE}")),
        ("alerts", "/alerts".into()),
        ("grant alert", format!("/alerts/{dupe_alert}")),
        ("pay alert", format!("/alerts/{pay_alert}")),
        ("event trace", format!("/trace?event={DUPE}")),
        ("player trace", format!("/trace?player={DUPER}")),
        ("grant form", format!("/desk/grant?player={player}")),
        ("reversal", format!("/desk/reverse?event={action}")),
        (
            "clawback",
            format!("/desk/reverse?event={DUPE}&follow=true"),
        ),
        ("undo", format!("/desk/undo?id={REVERSAL}")),
        ("approvals", "/approvals".into()),
        ("staff log", "/staff-log".into()),
        ("keys", KEYS.into()),
    ] {
        let world = if path == KEYS {
            Id::literal("-")
        } else {
            WORLD
        };
        let address = format!("{}/console/{world}{path}", settings.url);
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
