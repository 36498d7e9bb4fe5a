//! Things that come and go, and the memory that each leaves behind.
//!
//! Each load comes in equal rounds. The first brings every process to its working size, so what the
//! later ones add is what is kept.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::{
    harness::Harness,
    neighbours::{
        memory::{self, Resident},
        scene::{NOISY, Scene},
        world::{World, mining},
    },
};

const ROUNDS: u32 = 3;
const WORLDS: u32 = 2700;
const PLAYERS: u32 = 3000;
const ACTIONS_EACH: u32 = 40;
const NAMES: u32 = 60_000;
const NAMING_PLAYERS: u32 = 100;
const TOWNS: u32 = 2000;
const SECONDS_BETWEEN_ACTIONS: i64 = 4;
/// Windows are dropped at the second night's end after the last action.
const DAYS_TO_FORGET: u32 = 2;
/// A town's only resident dies of thirst by then.
const DAYS_TO_FALL: u32 = 3;
/// The allocator gives memory back to the system a little after it is freed.
const SETTLE_S: u64 = 3;
const SAMPLE_INTERVAL: Duration = Duration::from_millis(100);

/// Each round creates its worlds in one request, and closes them in another.
pub(super) async fn worlds(scene: &mut Scene<'_>) -> Result<()> {
    let count = scene.size.of(WORLDS);
    let round = async |sender: &mut World, first: u32| {
        let ids = (first..first + count).map(|number| format!("{NOISY}-{number}"));
        for id in ids.clone() {
            sender.add(json!({"world": id, "type": "world.created"}));
        }
        sender.publish().await?;
        for id in ids {
            sender.add(json!({"world": id, "type": "world.closed"}));
        }
        sender.publish_as_admin().await
    };
    let sender = in_rounds(scene, "worlds", count, round).await?;
    let closed = "SELECT count(closed_at) FROM tollgate.worlds WHERE starts_with(world, $1)";
    let closed = sender.number(closed).await?;
    let due = i64::from(ROUNDS * count);
    ensure!(closed == due, "SQL has {closed} closed worlds, not {due}");
    Ok(())
}

pub(super) async fn departed_players(scene: &mut Scene<'_>) -> Result<()> {
    let count = scene.size.of(PLAYERS);
    let round = async |world: &mut World, first: u32| {
        let players = first..first + count;
        for player in players.clone() {
            world.add_for(player, "player.joined", json!({}));
            world.add_miner(player);
        }
        for step in 0..ACTIONS_EACH {
            world.now = world.now.plus_s(SECONDS_BETWEEN_ACTIONS);
            for player in players.clone() {
                world.add(mining(player, step));
            }
        }
        for player in players {
            world.add_for(player, "player.left", json!({}));
        }
        world.add_days(DAYS_TO_FORGET);
        world.publish().await
    };
    let world = in_rounds(scene, "players", count, round).await?;
    let players = ROUNDS * count;
    world
        .expect_rows("inputs", "type = 'player.left'", players)
        .await?;
    world
        .expect_rows("payouts", "true", players * ACTIONS_EACH)
        .await
}

pub(super) async fn server_names(scene: &mut Scene<'_>) -> Result<()> {
    new_names(scene, |action, name| action["server"] = name).await
}

pub(super) async fn map_names(scene: &mut Scene<'_>) -> Result<()> {
    new_names(scene, |action, name| action["data"]["map"] = name).await
}

/// The same few players act, each time under a name that is never used again.
async fn new_names(scene: &mut Scene<'_>, set_name: impl Fn(&mut Value, Value)) -> Result<()> {
    let count = scene.size.of(NAMES);
    let round = async |world: &mut World, first: u32| {
        if first == 0 {
            (0..NAMING_PLAYERS).for_each(|player| world.add_miner(player));
        }
        for number in first..first + count {
            let player = number % NAMING_PLAYERS;
            if player == 0 {
                world.now = world.now.plus_s(SECONDS_BETWEEN_ACTIONS);
            }
            let mut action = mining(player, number / NAMING_PLAYERS);
            set_name(&mut action, format!("instance-{number}").into());
            world.add(action);
        }
        world.add_days(DAYS_TO_FORGET);
        world.publish().await
    };
    let world = in_rounds(scene, "names", count, round).await?;
    world.expect_rows("payouts", "true", ROUNDS * count).await
}

pub(super) async fn fallen_towns(scene: &mut Scene<'_>) -> Result<()> {
    let count = scene.size.of(TOWNS);
    let round = async |world: &mut World, first: u32| {
        for founder in first..first + count {
            let town = json!({"town": format!("town-{founder}")});
            world.add_for(founder, "town.founded", town.clone());
            world.add_for(founder, "town.joined", town);
        }
        world.add_days(DAYS_TO_FALL);
        world.publish().await
    };
    let world = in_rounds(scene, "towns", count, round).await?;
    world.expect_rows("towns", "fallen", ROUNDS * count).await
}

/// Runs the rounds, each of `count` `things`, and records what each process keeps for one of them.
/// `round` is given the number of its first.
async fn in_rounds<'a>(
    scene: &mut Scene<'a>,
    things: &str,
    count: u32,
    round: impl AsyncFn(&mut World, u32) -> Result<()>,
) -> Result<World<'a>> {
    let mut world = scene.world(NOISY, json!({})).await?;
    let harness = scene.harness;
    let settle_time = scene.size.seconds(SETTLE_S);
    let rounds = async {
        round(&mut world, 0).await?;
        let before = least_resident(harness, settle_time).await;
        for index in 1..ROUNDS {
            round(&mut world, index * count).await?;
        }
        Ok((before, least_resident(harness, settle_time).await))
    };
    let (before, after) = scene.beside(rounds).await?;

    let kept = after.into_iter().filter_map(|(name, bytes)| {
        let growth = bytes as i64 - *before.get(&name)? as i64;
        Some((name, growth / i64::from((ROUNDS - 1) * count)))
    });
    scene.figure(things, ROUNDS * count);
    scene.figure("bytes_kept_for_each", Value::from_iter(kept));
    Ok(world)
}

/// The least that each process holds during `time`.
async fn least_resident(harness: &Harness<'_>, time: Duration) -> Resident {
    let started = Instant::now();
    let mut least = memory::resident(harness);
    while started.elapsed() < time {
        sleep(SAMPLE_INTERVAL).await;
        for (name, bytes) in memory::resident(harness) {
            let least = least.entry(name).or_insert(bytes);
            *least = bytes.min(*least);
        }
    }
    least
}
