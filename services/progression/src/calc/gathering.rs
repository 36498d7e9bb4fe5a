//! How many ticks a swing takes. Below the level that unlocks it, there is no number.

use serde_json::json;

use super::{Asked, Calculated};

pub(super) fn mining(asked: &Asked) -> Calculated {
    let mining = asked
        .atlas
        .mining
        .as_ref()
        .ok_or("the preset has no table for mining")?;
    let (_, ore) = asked.entry("ore", &["atlas", "mining", "ores"], &mining.ores)?;
    let (_, saved) = asked.entry(
        "pickaxe",
        &["atlas", "mining", "pickaxes"],
        &mining.pickaxes,
    )?;
    let (key, levels_per_tick) = if ore.slow {
        ("slow_levels_per_tick", mining.slow_levels_per_tick)
    } else {
        ("levels_per_tick", mining.levels_per_tick)
    };
    asked.read(&["atlas", "mining", key]);
    asked.read(&["atlas", "mining", "least_ticks"]);
    let past_unlock = asked
        .required_level(&mining.skill)?
        .checked_sub(ore.level.0);
    let ticks = past_unlock.map(|past| {
        ore.ticks
            .0
            .saturating_sub(past / levels_per_tick.0 + saved.0)
            .max(mining.least_ticks.0)
    });
    Ok(json!({ "unlocked_at": ore.level, "ticks": ticks }))
}

pub(super) fn woodcutting(asked: &Asked) -> Calculated {
    let woodcutting = asked
        .atlas
        .woodcutting
        .as_ref()
        .ok_or("the preset has no table for woodcutting")?;
    let (id, tree) = asked.entry(
        "tree",
        &["atlas", "woodcutting", "trees"],
        &woodcutting.trees,
    )?;
    let (_, ticks) = asked.entry(
        "axe",
        &["atlas", "woodcutting", "trees", id, "ticks"],
        &tree.ticks,
    )?;
    let level = asked.required_level(&woodcutting.skill)?;
    let row = tree.levels.iter().rposition(|from| level >= from.0);
    Ok(json!({ "unlocked_at": tree.levels.first(), "ticks": row.map(|row| ticks[row]) }))
}
