//! Commits that are taken in pieces.

use serde_json::json;
use tokio::time::{Duration, sleep};
use tollgate_engine::{Economy, Progression};
use tollgate_events::Service;
use tollgate_log::{Appended, Cursor, Cursors, INPUT_LOG};

use crate::{
    chaos::Chaos,
    memory::Memory,
    partition::{Partition, Script},
};

#[tokio::test(start_paused = true)]
async fn a_reader_goes_on_from_inside_a_commit_unless_that_was_replaced() {
    let lines =
        |from: usize, to: usize| String::from_iter((from..to).map(|line| format!("{line:0300}\n")));
    let [memory, other] = [0, 1].map(|_| Memory::default());
    for (memory, first) in [(&memory, 2), (&other, 3)] {
        let mut writer = memory.log();
        for body in [lines(0, 2), lines(first, first + 30), lines(32, 33)] {
            assert_eq!(
                writer.append(body.into(), Cursors::new()).await,
                Ok(Appended::Stored)
            );
        }
    }
    let commits = memory.commits().await.unwrap();
    let at = |position| Cursor {
        position,
        inside: true,
        ..commits[1].cursor
    };
    for (from, to) in [(2, 2), (2, 9), (9, 9), (9, 32), (32, 32)] {
        let mut reader = memory.log();
        reader.seek(at(from)).await.unwrap();
        let mut text = Vec::new();
        for (target, end) in [(at(to), to), (commits[2].cursor, 33)] {
            let read = reader.read_through(target).await.unwrap();
            text.extend(read.iter().flat_map(|commit| &commit.body));
            assert_eq!(reader.position(), end);
            assert_eq!(
                str::from_utf8(&text).unwrap(),
                lines(from as usize, end as usize)
            );
        }
    }
    let mut reader = other.log();
    reader.jump(at(9));
    assert!(
        reader
            .next()
            .await
            .unwrap_err()
            .to_string()
            .contains("is another log")
    );
    assert!(memory.log().read_through(at(33)).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn many_nights_in_one_commit_are_answered_once_by_rivals_that_keep_dying() {
    let mut script = Script::default();
    script.add(json!({ "type": "world.created" }));
    for player in 0..200 {
        script.add(json!({ "type": "player.joined", "player": player }));
    }
    script.add(json!({ "type": "coins.granted", "player": 0, "data": { "amount": 9000, "reason": "test" } }));
    script.add(json!({ "type": "clock.advanced", "at": "2026-02-25T02:00:00Z" }));
    for seed in 0..3 {
        let chaos = Chaos::default();
        let mut partition = Partition::under(&chaos);
        partition.follow(&script).await;
        chaos.set(Some(seed));
        for _ in 0..6 {
            partition.start::<Progression>();
            partition.start::<Economy>();
            sleep(Duration::from_millis(chaos.below(3000) as u64)).await;
            partition.kill(chaos.below(8));
        }
        chaos.set(None);
        partition.start_all();
        partition.assert_holds(&script).await;
        let commits = partition
            .log_of(Service::Progression)
            .commits()
            .await
            .unwrap();
        assert!(commits.len() > 2 && commits[0].cursors[INPUT_LOG].inside);
    }
}
