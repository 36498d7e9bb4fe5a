//! Logs in which release 0.1 stored a long clock jump as one commit, and then stopped.

use serde_json::json;
use tollgate_engine::{
    Services,
    admission::{Admission, Candidate},
};
use tollgate_events::{Service, derived::StoredDerived};
use tollgate_log::{Appended, Broker, Commit, Cursors, INPUT_LOG, Log, Stream};
use tollgate_protocol::{answer::Verdict, wire::read_event};

use crate::{
    backups::on_folder,
    harness::{Stack, history::History},
};

const PLAYERS: usize = 700;
const NIGHTS: usize = 90;

async fn log(stack: &Stack, name: &str) -> Log<Stream> {
    let broker = Broker::connect(&stack.settings["TOLLGATE_NATS_URL"])
        .await
        .unwrap();
    Log::new(broker.stream(0, name).await.unwrap())
}

async fn read_on(log: &mut Log<Stream>) -> Vec<Commit> {
    log.refresh().await.unwrap();
    let mut commits = Vec::new();
    while let Some(commit) = log.next().await.unwrap() {
        commits.push(commit);
    }
    commits
}

/// Stores the whole history as one commit and, if `is_answered`, progression's results as another.
fn store_whole(stack: &Stack, history: &History, is_answered: bool) {
    let mut admission = Admission::default();
    let mut batch = admission.begin(None);
    for line in &history.lines {
        let candidate = Candidate::new(read_event(line.as_bytes()).unwrap());
        assert_eq!(
            admission.admit(&mut batch, &candidate, None),
            Verdict::Accepted
        );
    }
    let mut lines = Vec::new();
    (batch.records().iter()).for_each(|record| record.write(&mut lines));
    stack.runtime.block_on(async {
        let mut input = log(stack, INPUT_LOG).await;
        // The gateway may strike an hour of `main` first.
        loop {
            read_on(&mut input).await;
            let appended = input.append(lines.clone().into(), Cursors::new()).await;
            if appended == Ok(Appended::Stored) {
                break;
            }
        }
        if !is_answered {
            return;
        }
        let mut services = Services::default();
        let mut results = Vec::new();
        let first = input.position() + 1 - batch.records().len() as u64;
        for (position, record) in (first..).zip(batch.records()) {
            let [events, ..] = services.decide_all(record).unwrap();
            StoredDerived::write(&mut results, position, &record.event, &events);
        }
        assert!(results.len() > 9 << 20, "{} bytes", results.len());
        let mut own = log(stack, Service::Progression.as_str()).await;
        read_on(&mut own).await;
        let cursors = Cursors::from([(INPUT_LOG.into(), input.cursor())]);
        assert_eq!(
            own.append(results.into(), cursors).await,
            Ok(Appended::Stored)
        );
    });
    admission.absorb(batch);
}

/// Gives the stack once it has caught up.
fn recover(is_answered: bool) -> Stack {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    // A rejected creation gives the world its partition, and stores nothing.
    stack.post(&history.text().replace(r#""seed":7"#, r#""zone":"nowhere""#));
    for player in (0..PLAYERS).map(|number| format!("p{number}")) {
        history.add(&player, "player.joined", json!({}));
    }
    for player in (0..PLAYERS / 10).map(|number| format!("p{number}")) {
        history.add(
            &player,
            "coins.granted",
            json!({ "amount": 1_000_000, "reason": "welcome" }),
        );
    }
    history
        .wait(NIGHTS as i64 * 86_400)
        .world("clock.advanced", json!({}));
    stack.without("progression", || store_whole(&stack, &history, is_answered));
    history.add(
        "p1",
        "coins.granted",
        json!({ "amount": 1, "reason": "late" }),
    );
    assert_eq!(stack.publish(&history.text())["accepted"], 1);
    let nights = "SELECT count(*), count(*) FILTER (WHERE fine > 0) FROM player_nights";
    assert_eq!(
        stack.sql(nights),
        [format!("{}|{}", PLAYERS * NIGHTS, PLAYERS / 10 * NIGHTS)]
    );
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
    stack
}

fn assert_answered_in_pieces(stack: &Stack, service: Service, source: &str) {
    let commits =
        (stack.runtime).block_on(async { read_on(&mut log(stack, service.as_str()).await).await });
    let largest = commits.iter().map(|commit| commit.body.len()).max();
    assert!(largest < Some(2 << 20), "{largest:?} bytes");
    assert!(commits.iter().any(|commit| commit.cursors[source].inside));
}

#[test]
fn nights_that_progression_never_answered_are_answered_a_few_at_a_time_and_restore() {
    let stack = recover(false);
    assert_answered_in_pieces(&stack, Service::Progression, INPUT_LOG);
    // As a reversal's plan and what-if read it.
    let counts = stack.runtime.block_on(async {
        let broker = Broker::connect(&stack.settings["TOLLGATE_NATS_URL"])
            .await
            .unwrap();
        let opened = tollgate_host::history::History::open(&broker, 0, None, Service::ALL).await;
        let mut history = opened.unwrap();
        let mut counts = Vec::new();
        while let Some(mut part) = history.next().await.unwrap() {
            counts.push(
                part.iter_mut()
                    .flat_map(|input| input.take_results())
                    .count(),
            );
        }
        counts
    });
    assert!(counts.iter().sum::<usize>() > PLAYERS * NIGHTS);
    assert!(counts.iter().all(|count| *count < 25_000), "{counts:?}");
    let file = stack.folder.path().join("backup");
    stack.run(&["backup", file.to_str().unwrap()]).ok();
    assert_eq!(
        on_folder(&Stack::down(), "restore", &file).json()["dropped"],
        json!([])
    );
}

#[test]
fn nights_that_progression_answered_whole_are_paid_and_projected_in_pieces() {
    assert_answered_in_pieces(
        &recover(true),
        Service::Payout,
        Service::Progression.as_str(),
    );
}
