//! Uploads that press on the gateway's memory.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::future::try_join_all;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    time::timeout,
};

use crate::neighbours::scene::{NOISY, Scene};

const UPLOADS: u32 = 16;
const STALL_S: u64 = 10;
const BODIES: u32 = 12;
const EVENTS_EACH: u32 = 500;
const VALUES_EACH: usize = 7000;

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    /// The gateway waited, and took the event once the rest came.
    Stored,
    /// The gateway waited, and gave up.
    TimedOut,
    /// The gateway had no room for it, and so never waited.
    TurnedAway,
}

/// Bodies of 7 MB at once, each of whose events has a `meta` of thousands of small values.
pub(super) async fn send_many_values(scene: &mut Scene<'_>) -> Result<()> {
    let events = scene.size.of(EVENTS_EACH);
    let mut world = scene.world(NOISY, json!({})).await?;
    let gateway = scene.noisy_gateway()?;
    let event =
        json!({"type": "player.active", "player": "p", "meta": {"slots": vec![0; VALUES_EACH]}});
    let bodies = Vec::from_iter((0..BODIES).map(|_| {
        (0..events).for_each(|_| world.add(event.clone()));
        world.take_body()
    }));

    let sending = async {
        try_join_all(bodies.into_iter().map(|body| gateway.send(body.into()))).await?;
        Ok(gateway.wait_for_all().await?)
    };
    scene.beside(sending).await?;

    world
        .expect_rows("inputs", "meta ? 'slots'", BODIES * events)
        .await?;
    scene.figure("events", BODIES * events);
    Ok(())
}

/// Chunked uploads that send half an event, and then nothing for a long while.
pub(super) async fn stall(scene: &mut Scene<'_>) -> Result<()> {
    let time = scene.size.seconds(STALL_S);
    let mut world = scene.world(NOISY, json!({})).await?;
    let gateway = scene.noisy_gateway()?;
    let address = scene.harness.settings.url.trim_start_matches("http://");
    let token = scene.noisy_token.clone();
    let uploads = (0..UPLOADS).map(|player| {
        world.add_for(player, "player.joined", json!({}));
        upload(address, &token, world.take_body(), time)
    });

    let endings = scene.beside(try_join_all(uploads)).await?;

    let count = |wanted| endings.iter().filter(|ending| **ending == wanted).count() as u32;
    let stored = count(Ending::Stored);
    let turned_away = count(Ending::TurnedAway);
    ensure!(
        turned_away < UPLOADS,
        "the gateway waited for none of the uploads"
    );
    gateway.wait_for_all().await?;
    world.expect_rows("players", "true", stored).await?;
    scene.figure("uploads_stored", stored);
    scene.figure("uploads_timed_out", count(Ending::TimedOut));
    scene.figure("uploads_turned_away", turned_away);
    Ok(())
}

async fn upload(address: &str, token: &str, event: String, stall: Duration) -> Result<Ending> {
    let chunk = |text: &str| format!("{:x}\r\n{text}\r\n", text.len());
    let (start, rest) = event.split_at(event.len() / 2);
    let mut stream = BufReader::new(TcpStream::connect(address).await?);
    let opening = format!(
        "POST /v1/events HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\n\
         Transfer-Encoding: chunked\r\n\r\n{}",
        chunk(start)
    );
    stream.write_all(opening.as_bytes()).await?;
    let has_answer = timeout(stall, stream.fill_buf()).await.is_ok();
    if !has_answer {
        let ending = chunk(rest) + &chunk("");
        stream.write_all(ending.as_bytes()).await?;
    }
    let mut status_line = String::new();
    stream.read_line(&mut status_line).await?;
    let status = status_line.split(' ').nth(1);
    match status.context("an upload was dropped with no answer")? {
        "200" => Ok(Ending::Stored),
        "408" => Ok(Ending::TimedOut),
        "429" | "503" => Ok(Ending::TurnedAway),
        _ => bail!("an upload was answered with {}", status_line.trim()),
    }
}
