//! The real service loop under seeded chaos: rivals, crashes, lost and repeated writes, and damaged snapshots.
//!
//! `TOLLGATE_SEED=N` runs one seed again, and `TOLLGATE_SEEDS=N` runs more of them.

use std::{sync::LazyLock, time::Duration};

use serde_json::{Value, json};
use tokio::time::sleep;
use tollgate_engine::{Economy, Progression, Towns};

use crate::{
    chaos::Chaos,
    partition::{Partition, Script},
};

const SEEDS: u64 = 300;

/// Two days in which each result rests on those before it: wallets, dampers, energy, fines and a town's tolls.
static SCRIPT: LazyLock<Script> = LazyLock::new(|| {
    let mut script = Script::default();
    // A start reads the book, so a small one keeps a seed quick.
    let rules = json!({
        "remove": ["actions", "professions", "shop", "progression.presets.realm", "progression.presets.guild"],
        "professions": { "miner": { "name": "Miner" } },
        "actions": { "dig": { "profession": "miner", "tier": "common", "xp": 400, "skill": "mining", "skill_xp": 60 } },
        "town": { "map": { "radius": 2 } },
    });
    script.add(json!({ "type": "world.created", "data": { "rules": rules } }));
    script.add(json!({ "type": "town.founded", "data": { "town": "oak" } }));
    let mut each = |day: u32, events: &[(&str, Value)]| {
        for (player, (type_name, data)) in events
            .iter()
            .flat_map(|event| (0..3).map(move |player| (player, event)))
        {
            let at = format!("2026-01-{day:02}T22:00:00Z");
            script.add(json!({ "type": type_name, "player": player, "at": at, "data": data }));
        }
    };
    each(
        5,
        &[
            ("player.joined", json!({})),
            ("town.joined", json!({ "town": "oak" })),
        ],
    );
    each(
        5,
        &[("profession.selected", json!({ "profession": "miner" }))],
    );
    let dig = (
        "action.performed",
        json!({ "action": "dig", "tool": "pickaxe", "pos": { "x": 1, "z": 1 } }),
    );
    let gift = ("coins.transferred", json!({ "to": 0, "amount": 4 }));
    let day = [
        dig.clone(),
        gift.clone(),
        ("tile.searched", json!({})),
        dig,
        gift,
    ];
    each(5, &day);
    script.add(json!({ "type": "clock.advanced", "at": "2026-01-06T02:00:00Z" }));
    for (player, (type_name, data)) in day
        .iter()
        .flat_map(|event| (0..3).map(move |player| (player, event)))
    {
        script
            .add(json!({ "type": type_name, "player": player, "at": "2026-01-06T03:00:00Z", "data": data }));
    }
    script
});

async fn simulate(seed: u64) {
    let chaos = Chaos::default();
    chaos.set(Some(seed));
    let mut partition = Partition::under(&chaos);
    let mut lines = SCRIPT.lines.as_slice();
    for tick in 0.. {
        if lines.is_empty() && tick > 40 {
            break;
        }
        let (now, later) = lines.split_at(chaos.below(6).min(lines.len()));
        partition.append(now).await;
        lines = later;
        match chaos.below(12) {
            0 | 1 => partition.start::<Progression>(),
            2 | 3 => partition.start::<Economy>(),
            4 => partition.start::<Towns>(),
            5..=7 => partition.kill(chaos.below(8)),
            8 => {
                let mut values = partition.snapshot_stores[chaos.below(3)].values();
                let which = chaos.below(values.len().max(1));
                if let Some((_, value)) = values.values_mut().nth(which) {
                    let mut damaged = value.to_vec();
                    damaged[chaos.below(value.len())] ^= 1;
                    *value = damaged.into();
                }
            }
            _ => {}
        }
        sleep(Duration::from_millis(chaos.below(400) as u64)).await;
    }
    // Whoever is still alive stays, so that a frozen instance wakes beside the new ones.
    chaos.set(None);
    partition.start_all();
    partition.assert_holds(&SCRIPT).await;
}

#[test]
fn each_event_is_stored_once_whatever_goes_wrong() {
    let number = |name| {
        std::env::var(name)
            .ok()
            .map(|text| text.parse::<u64>().unwrap())
    };
    let seeds = number("TOLLGATE_SEED")
        .map_or(0..number("TOLLGATE_SEEDS").unwrap_or(SEEDS), |seed| {
            seed..seed + 1
        });
    for type_name in [
        "payout.issued",
        "insufficient_funds",
        "level.reached",
        "fine:passed_out",
        "toll.taken",
    ] {
        assert!(
            SCRIPT.expected.concat().contains(type_name),
            "the script has no {type_name}"
        );
    }
    for seed in seeds {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .start_paused(true)
            .build();
        let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            runtime.unwrap().block_on(simulate(seed))
        }));
        assert!(
            ended.is_ok(),
            "seed {seed} failed; run it again with TOLLGATE_SEED={seed}"
        );
    }
}
