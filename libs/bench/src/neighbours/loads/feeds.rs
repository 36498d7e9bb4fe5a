//! Many feeds that were cut off before a large night, and all come back at once.

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use serde_json::json;
use tollgate_client::Gateway;

use crate::neighbours::scene::{NOISY, Scene};

const FEEDS: usize = 40;
const PLAYERS: u32 = 50_000;

/// What one feed gave.
#[derive(PartialEq)]
struct Read {
    events: u32,
    player_nights: u32,
    /// Of the events in their order.
    hash: blake3::Hash,
}

pub(super) async fn resume(scene: &mut Scene<'_>) -> Result<()> {
    let players = scene.size.of(PLAYERS);
    let gateway = scene.noisy_gateway()?;
    let mut world = scene.world(NOISY, json!({})).await?;
    for player in 0..players {
        world.add_for(player, "player.joined", json!({}));
    }
    world.publish().await?;
    let mut feed = gateway.feed(NOISY, &[("follow", "false")]).await?;
    while feed.next().await?.is_some() {}
    let evening = feed.last_id().context("the feed gave no id")?;
    world.add_days(1);
    world.publish().await?;

    let reading = try_join_all((0..FEEDS).map(|_| read_from(&gateway, evening)));
    let reads = scene.beside(reading).await?;

    for read in &reads {
        let nights = read.player_nights;
        ensure!(
            nights == players,
            "a feed gave {nights} players' nights, not {players}"
        );
        ensure!(*read == reads[0], "two feeds gave different events");
    }
    scene.figure("feeds", reads.len());
    scene.figure("events_in_each", reads[0].events);
    Ok(())
}

async fn read_from(gateway: &Gateway, id: &str) -> Result<Read> {
    let parameters = [("from", id), ("follow", "false")];
    let mut feed = gateway.feed(NOISY, &parameters).await?;
    let mut events = 0;
    let mut player_nights = 0;
    let mut hasher = blake3::Hasher::new();
    while let Some(event) = feed.next().await? {
        events += 1;
        player_nights += u32::from(event.contains(r#""type":"player.passed_out""#));
        hasher.update(event.as_bytes());
    }
    Ok(Read {
        events,
        player_nights,
        hash: hasher.finalize(),
    })
}
