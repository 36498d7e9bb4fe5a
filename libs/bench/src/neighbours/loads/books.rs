//! Rule books that make small events costly.

use anyhow::Result;
use serde_json::{Value, json};

use crate::neighbours::{
    scene::{NOISY, Scene},
    world::mining,
};

const CATALOGUE: u32 = 7000;
const SCHEDULED: u32 = 16;
const PATCHES: u32 = 10;
const PATTERNS: u32 = 490;
const ACTIONS: u32 = 30_000;

/// Each patch is laid on a large book, and checked with each of the books that are scheduled.
pub(super) async fn patch(scene: &mut Scene<'_>) -> Result<()> {
    let patches = scene.size.of(PATCHES);
    let rules = catalogue(scene.size.of(CATALOGUE));
    let mut world = scene.world(NOISY, rules).await?;
    let pay = |coins| json!({"tiers": {"common": coins}});
    for number in 1..=SCHEDULED {
        let data = json!({"from": world.now.plus_s(i64::from(number)), "rules": pay(number)});
        world.add(json!({"type": "rules.scheduled", "data": data}));
    }
    for number in 1..=patches {
        world.add(json!({"type": "rules.published", "data": {"rules": pay(number)}}));
    }
    world.add_days(1);

    scene.beside(world.publish_as_admin()).await?;

    let published = SCHEDULED + patches;
    world
        .expect_rows("inputs", "type = 'rules.published'", published)
        .await?;
    scene.figure("books_published", published);
    Ok(())
}

/// Each action is tried against every pattern, and nearly fits them all.
pub(super) async fn match_patterns(scene: &mut Scene<'_>) -> Result<()> {
    let actions = scene.size.of(ACTIONS);
    // Under one entry, since separate ones would tie.
    let patterns = Vec::from_iter((0..PATTERNS).map(|number| format!("*a*a*a*a*a*a*a*b{number}*")));
    let rules = json!({"actions": {"mine.stone": {"matches": patterns}}});
    let mut world = scene.world(NOISY, rules).await?;
    world.add_miner(0);
    for step in 0..actions {
        let mut action = mining(0, step);
        action["data"]["action"] = format!("mine.{}{step}", "a".repeat(100)).into();
        world.add(action);
    }

    scene.beside(world.publish()).await?;

    world
        .expect_rows("skipped_actions", "true", actions)
        .await?;
    scene.figure("actions", actions);
    Ok(())
}

fn catalogue(entries: u32) -> Value {
    let entry = |number| {
        (
            format!("mine.block_{number}"),
            json!({"profession": "miner", "tier": "common"}),
        )
    };
    json!({"actions": Value::from_iter((0..entries).map(entry))})
}
