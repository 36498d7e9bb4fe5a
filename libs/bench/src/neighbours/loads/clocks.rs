//! Small events that move a clock a long way.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use reqwest::{Client, StatusCode};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::neighbours::scene::{NOISY, Scene, create_key};

const PLAYERS: u32 = 10_000;
const DAYS: u32 = 365;
/// Each hour, the day's beginning and the night's end.
const STRIKES_A_DAY: u32 = 26;
const RESIDENTS: u32 = 50_000;
const TOWN_DAYS: u32 = 2;
const RATE: u32 = 2;
const SENDING_S: u64 = 20;
/// However long the first request takes, some must follow it.
const MIN_REQUESTS: u32 = 5;
const PAUSE: Duration = Duration::from_millis(20);

pub(super) async fn jump(scene: &mut Scene<'_>) -> Result<()> {
    let players = scene.size.of(PLAYERS);
    let days = scene.size.of(DAYS);
    let mut world = scene.world(NOISY, json!({})).await?;
    for player in 0..players {
        world.add_for(player, "player.joined", json!({}));
    }
    world.publish().await?;

    world.add_days(days);
    scene.beside(world.publish()).await?;

    let nights = players * days;
    world
        .expect_rows("inputs", "type = 'night.ended'", days)
        .await?;
    world.expect_rows("player_nights", "true", nights).await?;
    scene.figure("nights_struck", days);
    scene.figure("player_nights", nights);
    Ok(())
}

/// Each hour changes every resident.
pub(super) async fn days_in_a_large_town(scene: &mut Scene<'_>) -> Result<()> {
    let residents = scene.size.of(RESIDENTS);
    let mut world = scene.world(NOISY, json!({})).await?;
    world.add(json!({"type": "town.founded", "data": {"town": "city"}}));
    for player in 0..residents {
        world.add_for(player, "town.joined", json!({"town": "city"}));
    }
    world.publish().await?;

    world.add_days(TOWN_DAYS);
    scene.beside(world.publish()).await?;

    let tolls = "SELECT count(DISTINCT player) FROM tollgate.town_events WHERE world = $1 AND type = 'toll.taken'";
    let tolled = world.number(tolls).await?;
    ensure!(
        tolled == i64::from(residents),
        "{tolled} residents paid a toll, not {residents}"
    );
    scene.figure("residents", residents);
    Ok(())
}

/// A key with a low rate moves its clock a year with each request, and ignores `Retry-After`.
pub(super) async fn advance_past_a_rate(scene: &mut Scene<'_>) -> Result<()> {
    let days = scene.size.of(DAYS);
    let time = scene.size.seconds(SENDING_S);
    let mut world = scene.world(NOISY, json!({})).await?;
    let key = json!({"key": "slow", "role": "game", "worlds": [NOISY], "rate": RATE});
    let token = create_key(scene.harness, key).await?;
    let gateway = scene.noisy_gateway()?;
    let url = format!("{}/v1/events", scene.harness.settings.url);
    let http = Client::builder().no_proxy().build()?;

    let sending = async {
        let started = Instant::now();
        let mut accepted = 0;
        let mut limited = 0;
        world.add_days(days);
        let mut body = world.take_body();
        while started.elapsed() < time || accepted + limited < MIN_REQUESTS {
            let request = http.post(&url).bearer_auth(&token).body(body.clone());
            let answer = request.send().await?;
            match (answer.status(), answer.text().await?) {
                (StatusCode::OK, _) => {
                    accepted += 1;
                    world.add_days(days);
                    body = world.take_body();
                }
                (StatusCode::TOO_MANY_REQUESTS, _) => limited += 1,
                (StatusCode::SERVICE_UNAVAILABLE, _) => {}
                (status, text) => bail!("the gateway answered {status}: {text}"),
            }
            sleep(PAUSE).await;
        }
        let seconds = started.elapsed().as_secs_f64();
        gateway.wait_for_all().await?;
        Ok((accepted, limited, seconds))
    };
    let (accepted, limited, seconds) = scene.beside(sending).await?;

    let stored =
        "SELECT count(*) FROM tollgate.inputs WHERE world = $1 AND type <> 'world.created'";
    let stored = world.number(stored).await?;
    let per_request = days * STRIKES_A_DAY + 1;
    // One request of any size is taken whole, and a key may run a second ahead.
    let allowed = f64::from(per_request) + f64::from(RATE) * (seconds + 1.0);
    scene.figure("requests_accepted", accepted);
    scene.figure("requests_rate_limited", limited);
    scene.figure_with_aim("records_stored", stored as f64, allowed);
    ensure!(
        stored >= i64::from(per_request * accepted.max(1)),
        "{accepted} requests were accepted, and SQL has only {stored} of their records"
    );
    Ok(())
}
