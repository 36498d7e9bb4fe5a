use std::time::Duration;

use serde_json::json;
use tollgate_engine::{Economy, Progression, Towns};
use tollgate_events::Service;
use tollgate_log::Appended;

use crate::{
    chaos::{Chaos, Fate},
    memory::Memory,
    partition::{Partition, Script},
};

/// Ten players in a town, connected and awake, with coins to be fined.
async fn evening() -> (Partition, Script) {
    let mut partition = Partition::under(&Chaos::default());
    let mut script = Script::default();
    script.add(json!({ "type": "world.created" }));
    script.add(json!({ "type": "town.founded", "data": { "town": "oak" } }));
    for player in 0..10 {
        for (type_name, data) in [
            ("player.joined", json!({})),
            ("town.joined", json!({ "town": "oak" })),
            ("coins.granted", json!({ "amount": 100, "reason": "test" })),
        ] {
            script.add(json!({ "type": type_name, "player": player, "data": data }));
            partition.follow(&script).await;
        }
    }
    (partition, script)
}

async fn night(partition: &mut Partition, script: &mut Script, day: u32) {
    script.add(json!({ "type": "clock.advanced", "at": format!("2026-01-{day:02}T02:00:00Z") }));
    partition.follow(script).await;
}

#[tokio::test(start_paused = true)]
async fn a_night_is_stored_once_whichever_write_its_service_dies_at() {
    for (death, writes_before) in [Fate::DiesBefore, Fate::DiesAfter]
        .into_iter()
        .flat_map(|death| (0..9).map(move |writes| (death, writes)))
    {
        let (mut partition, mut script) = evening().await;
        partition.start_all();
        partition.settle().await;
        for log in &partition.outputs {
            log.contents()
                .fates
                .extend(std::iter::repeat_n(Fate::Stored, writes_before).chain([death]));
        }
        night(&mut partition, &mut script, 6).await;
        for _ in 0..3 {
            partition.settle().await;
            partition.running.shutdown().await;
            partition.start_all();
        }
        partition.assert_holds(&script).await;
        let town = partition.log_of(Service::Town).text().await;
        assert_eq!(
            ["toll.taken", "siege.resolved"].map(|type_name| town.matches(type_name).count()),
            [10, 1]
        );
    }
}

#[tokio::test(start_paused = true)]
async fn two_midnights_that_pass_while_all_is_down_both_run_in_order() {
    let (mut partition, mut script) = evening().await;
    night(&mut partition, &mut script, 7).await;
    partition.start_all();
    partition.assert_holds(&script).await;
    assert_eq!(
        partition
            .log_of(Service::Town)
            .text()
            .await
            .matches("siege.resolved")
            .count(),
        2
    );
}

#[tokio::test(start_paused = true)]
async fn payout_never_passes_progression_and_the_town_waits_for_neither() {
    let (mut partition, mut script) = evening().await;
    night(&mut partition, &mut script, 6).await;
    partition.start::<Economy>();
    partition.start::<Towns>();
    partition.settle().await;
    assert_eq!(
        partition.log_of(Service::Payout).contents().messages.len(),
        0
    );
    assert_eq!(
        partition.log_of(Service::Town).text().await,
        script.expected[2]
    );
    partition.start::<Progression>();
    partition.assert_holds(&script).await;
    assert_eq!(script.expected[1].matches("fine:passed_out").count(), 10);
}

#[tokio::test(start_paused = true)]
async fn rivals_with_lost_writes_and_lost_acknowledgements_store_each_event_once() {
    let (mut partition, mut script) = evening().await;
    for log in &partition.outputs {
        let fates = [
            Fate::Stored,
            Fate::StoredUnacknowledged,
            Fate::Stored,
            Fate::Stored,
            Fate::Dropped,
        ];
        log.contents()
            .fates
            .extend(fates.into_iter().cycle().take(60));
    }
    (0..3).for_each(|_| partition.start_all());
    for day in 6..9 {
        night(&mut partition, &mut script, day).await;
        tokio::time::sleep(Duration::from_millis(150)).await;
    }
    partition.assert_holds(&script).await;
}

#[tokio::test(start_paused = true)]
async fn recovery_folds_what_was_recorded_even_where_this_build_would_decide_otherwise() {
    let (mut partition, mut script) = evening().await;
    partition.start_all();
    partition.settle().await;
    partition.running.shutdown().await;
    let recorded = partition.log_of(Service::Payout).commits().await.unwrap();
    partition.outputs[1] = Memory::default();
    let mut other_build = partition.outputs[1].log();
    for commit in recorded {
        let body = str::from_utf8(&commit.body)
            .unwrap()
            .replace(r#""amount":"100""#, r#""amount":"70""#);
        assert_eq!(
            other_build.append(body.into(), commit.cursors).await,
            Ok(Appended::Stored)
        );
    }
    partition.start_all();
    night(&mut partition, &mut script, 6).await;
    partition.settle().await;
    assert_eq!(
        partition
            .log_of(Service::Payout)
            .text()
            .await
            .matches(r#""amount":"7","reason":"passed_out""#)
            .count(),
        10
    );
}
