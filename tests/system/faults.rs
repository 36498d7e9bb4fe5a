//! Crashes, rivals and outages. Each must end with what `eval` gives.

use std::{io::Write, process::Stdio};

use async_nats::jetstream;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::harness::{Ran, Running, Stack, history::History, run, until};

/// As the one user who may damage a stream.
pub(crate) async fn jetstream(stack: &Stack) -> jetstream::Context {
    let url = std::fs::read_to_string(stack.data().join("nats/maintenance-url")).unwrap();
    let url: async_nats::ServerAddr = url.trim().parse().unwrap();
    let user = url.username().unwrap().into();
    let password = url.password().unwrap().into();
    jetstream::new(
        async_nats::ConnectOptions::with_user_and_password(user, password)
            .connect(url)
            .await
            .unwrap(),
    )
}

/// Feeds `publish` the history in `pieces`, and calls `between` as soon as each has been handed over.
pub(crate) fn publish_through(
    stack: &Stack,
    history: &History,
    pieces: usize,
    mut between: impl FnMut(usize),
) {
    let mut publish = stack.command(&["publish", "-", "--wait", "--json"]);
    let mut publish = publish
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = publish.stdin.take().unwrap();
    for (index, piece) in history
        .lines
        .chunks(history.lines.len().div_ceil(pieces))
        .enumerate()
    {
        stdin.write_all(piece.concat().as_bytes()).unwrap();
        between(index);
    }
    drop(stdin);
    assert_eq!(
        Ran::from(publish.wait_with_output().unwrap()).json()["rejected"],
        0
    );
    stack.assert_matches_eval(&history.text());
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

pub(crate) fn position_of(stack: &Stack, service: &str) -> u64 {
    let status = stack.get("/v1/status");
    let services = status["partitions"][0]["services"].as_array().unwrap();
    services
        .iter()
        .find(|found| found["service"] == service)
        .unwrap()["position"]
        .as_u64()
        .unwrap_or(0)
}

#[test]
fn payout_and_the_projector_are_killed_mid_flow() {
    let stack = Stack::up();
    publish_through(&stack, &History::busy(18_000), 6, |piece| {
        // Each dies with a part of the piece done and the rest in hand.
        for service in ["payout", "projector"] {
            until("it is at work on this piece", || {
                position_of(&stack, service) > piece as u64 * 3000 + 1
            });
            stack.crash(service);
        }
    });
}

#[test]
fn two_payout_services_and_two_projectors_run_at_once() {
    let stack = Stack::up();
    let rivals = [stack.serve("payout"), stack.serve("projector")];
    publish_through(&stack, &History::busy(12_000), 8, |piece| {
        // Each side is frozen in turn, so each must do some of the work, and wake to find itself behind.
        let (own, rival) = match piece {
            2 => (Signal::SIGSTOP, Signal::SIGCONT),
            4 => (Signal::SIGCONT, Signal::SIGSTOP),
            _ => (Signal::SIGCONT, Signal::SIGCONT),
        };
        stack.signal("payout", own);
        rivals[0].signal(rival);
        until("the piece is paid", || {
            position_of(&stack, "payout") >= (piece as u64 + 1) * 1500
        });
    });
    for mut rival in rivals {
        assert!(!rival.has_ended());
    }
    assert!(
        !stack.log().contains("starting it again"),
        "{}",
        stack.log()
    );
}

#[test]
fn a_standby_takes_over_from_a_projector_that_froze_in_the_middle_of_a_copy() {
    let stack = Stack::up();
    let history = History::busy(200);
    let lock = stack.lock("payouts");
    assert_eq!(stack.post(&history.text()).0, 200);
    until_a_session(
        &stack,
        "wait_event_type = 'Lock' AND query LIKE 'COPY payouts%'",
    );
    stack.signal("projector", Signal::SIGSTOP);
    drop(lock);
    until_a_session(&stack, "state = 'active' AND wait_event = 'ClientRead'");

    let standby = stack.serve("projector");
    until("the standby has written the receipts", || {
        !stack.results().is_empty()
    });
    stack.signal("projector", Signal::SIGCONT);
    drop(standby);
    stack.publish(&history.text());
    stack.assert_matches_eval(&history.text());
}

#[test]
fn a_projector_starts_though_another_froze_while_it_looked_at_the_migrations() {
    let stack = Stack::up();
    let history = History::busy(200);
    let lock = stack.lock("refinery_schema_history");
    let frozen = stack.serve("projector");
    until_a_session(
        &stack,
        "wait_event = 'relation' AND query LIKE '%refinery_schema_history%'",
    );
    // Its other connection, which is waiting its turn, is then given the lock with no transaction open.
    until_a_session(&stack, "wait_event = 'advisory'");
    frozen.signal(Signal::SIGSTOP);
    drop(lock);
    stack.crash("projector");
    assert_eq!(stack.post(&history.text()).0, 200);
    until("it has written the receipts", || {
        !stack.results().is_empty()
    });
}

#[track_caller]
fn until_a_session(stack: &Stack, condition: &str) {
    let query =
        format!("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND {condition}");
    until(condition, || !stack.sql(&query).is_empty());
}

#[test]
fn the_gateway_and_the_broker_are_killed_mid_flow() {
    let stack = Stack::up();
    let stored = || {
        let status: Value = serde_json::from_str(&stack.run(&["status", "--json"]).stdout).ok()?;
        status["partitions"][0]["position"].as_u64()
    };
    publish_through(&stack, &History::busy(8000), 4, |piece| {
        until("a part of this piece is stored", || {
            stored() > Some(piece as u64 * 2000 + 1)
        });
        stack.crash(["gateway", "nats"][piece % 2]);
    });
}

#[test]
fn progression_the_town_and_postgres_are_killed_mid_flow() {
    let stack = Stack::up();
    let mut history = History::busy(100);
    history.world("town.founded", json!({ "town": "oak" }));
    (0..20).for_each(|player| {
        drop(history.add(
            &format!("p{player}"),
            "town.joined",
            json!({ "town": "oak" }),
        ))
    });
    history.go_on_to(6000);
    publish_through(&stack, &history, 3, |piece| {
        for (child, worker) in [
            ("progression", "progression"),
            ("town", "town"),
            ("postgres", "projector"),
        ] {
            until("it is at work on this piece", || {
                position_of(&stack, worker) > piece as u64 * 2000 + 1
            });
            stack.crash(child);
        }
    });
}

#[test]
fn two_of_everything_run_at_once_and_both_gateways_are_sent_the_same_events() {
    let stack = Stack::up();
    let history = History::busy(4000);
    let mut rivals = Vec::from(
        ["progression", "payout", "town", "projector"].map(|service| stack.serve(service)),
    );
    let (gateway, url) = stack.serve_listening("gateway", &[]);
    rivals.push(gateway);
    std::thread::scope(|scope| {
        let mut through_rival = stack.command(&["publish", "-", "--json", "--url", &url]);
        let text = history.text();
        let rival = scope.spawn(move || run(&mut through_rival, &text).json());
        publish_through(&stack, &history, 20, drop);
        assert_eq!(rival.join().unwrap()["rejected"], 0);
    });
    assert!(!rivals.iter_mut().any(Running::has_ended));
    assert!(
        !stack.log().contains("starting it again"),
        "{}",
        stack.log()
    );
}

#[test]
fn with_nats_down_the_gateway_says_to_retry_and_publish_does() {
    let stack = Stack::up();
    let history = History::busy(300);
    std::thread::scope(|scope| {
        let publishing = stack.without("nats", || {
            let (status, problem) = stack.post(&history.text());
            assert_eq!((status, &problem["reason"]), (503, &json!("unavailable")));
            let publishing = scope.spawn(|| stack.publish(&history.text()));
            let impatient = run(
                &mut stack.command(&["publish", "-", "--retry-for", "1"]),
                &history.text(),
            );
            impatient.assert_fails(2, "NATS is not connected");
            publishing
        });
        assert_eq!(publishing.join().unwrap()["accepted"], 300);
    });
    stack.assert_matches_eval(&history.text());
}

#[test]
fn with_postgres_down_payouts_go_on_and_sql_catches_up() {
    let stack = Stack::up();
    let mut history = History::with_miner("ash");
    history.act("ash", "mine.iron_ore");
    stack.without("postgres", || {
        until("the projector notices", || stack.run(&["status"]).code == 2);
        assert_eq!(stack.post(&history.text()).0, 200);
        assert_eq!(stack.get("/v1/worlds/w/players/ash")["balance"], "10");
        assert!(stack.run(&["status"]).stdout.contains("Postgres"));
    });
    stack.publish(&history.text());
    stack.assert_matches_eval(&history.text());
}

#[test]
fn a_damper_and_a_booster_outlive_the_service() {
    let stack = Stack::up();
    let mut history = History::with_miner("ash");
    history.add(
        "ash",
        "coins.granted",
        json!({ "amount": 5000, "reason": "test" }),
    );
    history.add(
        "ash",
        "shop.ordered",
        json!({ "item": "booster", "level": 2 }),
    );
    history.wait(600);
    (0..51).for_each(|_| drop(history.act("ash", "mine.iron_ore")));
    history.add("ash", "player.left", json!({}));
    stack.publish(&history.text());
    stack.crash("payout");
    history.wait(200).add("ash", "player.joined", json!({}));
    history.act("ash", "mine.iron_ore");
    history.wait(400).act("ash", "mine.iron_ore");
    stack.publish(&history.text());
    assert_eq!(
        stack.sql("SELECT factors[2], factors[14] FROM payouts ORDER BY position OFFSET 50"),
        ["0.25|2", "0.25|2", "1|2"]
    );
    assert_eq!(
        stack.sql("SELECT amount FROM ledger WHERE owner = 'shop:booster'"),
        ["2316"]
    );
    assert_eq!(
        stack.get("/v1/worlds/w/players/ash")["timers"]["booster"]["until"],
        "2026-01-05T11:00:00Z"
    );
}

#[test]
fn a_server_that_sends_again_after_the_broker_and_the_gateway_restart_is_not_paid_again() {
    let stack = Stack::up();
    let mut history = History::with_miner("ash");
    let [first, _] = [("a", 0), ("b", 16)].map(|(server, x)| {
        let data = json!({ "action": "mine.iron_ore", "pos": { "x": x, "z": 0 } });
        history.push(
            json!({ "type": "action.performed", "player": "ash", "server": server, "data": data }),
        )
    });
    stack.publish(&history.text());
    // The second gateway is likely to start while NATS is away, and to end at once.
    ["gateway", "nats", "gateway"]
        .into_iter()
        .for_each(|child| stack.crash(child));
    assert_eq!(stack.publish(&first)["duplicate"], 1);
    assert_eq!(
        stack.sql("SELECT server FROM payouts ORDER BY position"),
        ["a", "b"]
    );
}

#[test]
fn a_stray_message_in_a_log_is_reported_and_passed() {
    let stack = Stack::up();
    publish_through(&stack, &History::busy(300), 2, |_| {
        stack.runtime.block_on(async {
            for subject in ["tollgate.log.0.input", "tollgate.log.0.payout"] {
                jetstream(&stack)
                    .await
                    .publish(subject, "hello".into())
                    .await
                    .unwrap()
                    .await
                    .unwrap();
            }
        });
    });
    assert!(stack.log().contains("is no commit, and is passed over"));
}
