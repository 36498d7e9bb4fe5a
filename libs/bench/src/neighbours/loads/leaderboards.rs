//! Leaderboards of a large world, read on a fixed schedule.

use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};
use tollgate_client::Gateway;

use crate::{
    neighbours::{
        report::millis,
        scene::{NOISY, Scene},
        world::player_id,
    },
    rng::Rng,
};

const PLAYERS: u32 = 200_000;
const READS_A_SECOND: u32 = 48;
const READING_S: u64 = 15;
const BOARDS: [&[&str]; 3] = [
    &["wealth"],
    &["professions", "miner"],
    &["skills", "mining"],
];
const PAGE_SIZE: u32 = 10;

pub(super) async fn read(scene: &mut Scene<'_>) -> Result<()> {
    let players = scene.size.of(PLAYERS);
    let gateway = scene.noisy_gateway()?;
    let mut world = scene.world(NOISY, json!({})).await?;
    // They arrive in no order of score. Player 0 leads each board, player 1 is second, and so on.
    let mut arrivals = Vec::from_iter(0..players);
    arrivals.sort_by_cached_key(|player| player_id(*player));
    for player in arrivals {
        let score = players - player;
        let standing =
            json!({"balance": score, "xp": {"miner": score}, "skills": {"mining": score}});
        world.add_for(player, "player.imported", standing);
    }
    world.publish_as_admin().await?;

    let gap = Duration::from_secs(1) / READS_A_SECOND;
    let reads = scene.size.seconds(READING_S).div_duration_f64(gap).ceil() as u32;
    let mut rng = Rng::new(1);
    let reading = async {
        let started = Instant::now();
        let boards = BOARDS.into_iter().cycle();
        try_join_all((0..reads).zip(boards).map(|(index, board)| {
            let due = started + gap * index;
            let player = rng.below(players);
            let gateway = &gateway;
            async move {
                sleep_until(due).await;
                read_page_of(gateway, board, player, players).await?;
                Ok(due.elapsed())
            }
        }))
        .await
    };
    let mut times = scene.beside(reading).await?;

    times.sort_unstable();
    scene.figure("reads", times.len());
    scene.figure("median_read_ms", millis(times[times.len() / 2]));
    scene.figure("slowest_read_ms", millis(times[times.len() - 1]));
    Ok(())
}

/// Reads the page that `player` is on, with their own rank, and checks both.
async fn read_page_of(gateway: &Gateway, board: &[&str], player: u32, players: u32) -> Result<()> {
    let id = player_id(player);
    let path = [&["v1", "worlds", NOISY, "leaderboards"], board].concat();
    let page = (player / PAGE_SIZE + 1).to_string();
    let parameters = [("page", page.as_str()), ("player", id.as_str())];
    let read: Value = gateway.get_with(&path, &parameters).await?;
    let entry = &read["entries"][(player % PAGE_SIZE) as usize];
    ensure!(
        read["total"] == players && read["me"]["rank"] == player + 1 && entry["player"] == id,
        "{} does not have {id} at rank {} of {players}: {read}",
        board.join("/"),
        player + 1
    );
    Ok(())
}
