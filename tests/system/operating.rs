//! What an operator sees and does: health, metrics, logs, snapshots, partitions and versions.

use async_nats::jetstream::stream::Config;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{
    faults::{jetstream, position_of},
    harness::{Running, Stack, history::History, run, until},
    health::{until_not_storing, until_well},
};

pub(crate) fn fetch(stack: &Stack, url: &str) -> (u16, String) {
    stack.runtime.block_on(async {
        let response = reqwest::Client::builder()
            .tls_certs_only([])
            .no_proxy()
            .build()
            .unwrap()
            .get(url)
            .send()
            .await
            .unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    })
}

#[test]
fn every_service_reports_its_health_and_stops_cleanly() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    let names = ["gateway", "progression", "payout", "town", "projector"];
    let services = names.map(|name| stack.serve_listening(name, &[]));
    let all_are = |path: &str, status| {
        services
            .iter()
            .all(|(_, url)| fetch(&stack, &format!("{url}{path}")).0 == status)
    };
    until("all are ready", || all_are("/readyz", 200));
    let has = |service: usize, line: &str| {
        fetch(&stack, &format!("{}/metrics", services[service].1))
            .1
            .contains(line)
    };
    for (index, service) in names.iter().enumerate() {
        until("it counts itself ready", || {
            has(
                index,
                &format!("tollgate_ready{{service=\"{service}\",partition=\"0\"}} 1\n"),
            )
        });
    }

    stack.publish(&history.text());
    stack.signal("payout", Signal::SIGSTOP);
    let lag =
        |events| format!("tollgate_lag_events{{service=\"payout\",partition=\"0\"}} {events}\n");
    stack.without("progression", || {
        services[1].0.signal(Signal::SIGSTOP);
        let events = history.add(
            "ash",
            "coins.spent",
            json!({ "amount": 1, "reason": "hats" }),
        ) + &history.act("ash", "mine.stone");
        assert_eq!(stack.post(&events).0, 200);
        until("payout is two behind", || has(2, &lag(2)));
        services[1].0.signal(Signal::SIGCONT);
    });
    until("payout has caught up", || has(2, &lag(0)));
    assert!(has(
        2,
        "tollgate_refusals_total{service=\"payout\",reason=\"insufficient_funds\"} 1\n"
    ));
    assert!(has(
        2,
        "tollgate_commit_seconds_count{service=\"payout\",partition=\"0\"}"
    ));
    stack.signal("payout", Signal::SIGCONT);

    stack.without("nats", || {
        until("none is ready", || all_are("/readyz", 503));
        assert!(all_are("/healthz", 200) && all_are("/metrics", 200));
    });
    until("all are ready again", || all_are("/readyz", 200));
    for (mut service, _) in services {
        service.signal(Signal::SIGTERM);
        assert!(service.0.wait().unwrap().success());
    }
}

#[test]
fn a_service_starts_from_its_snapshot_and_without_it_when_that_is_damaged() {
    let stack = Stack::up();
    let history = History::busy(2400);
    let services = ["gateway", "progression", "payout", "town"];
    let subject = |service, key| format!("tollgate.snapshot.0.{service}.{key}");
    stack.publish(&history.lines[..1200].concat());
    let jetstream = stack.runtime.block_on(jetstream(&stack));
    let snapshots = stack
        .runtime
        .block_on(jetstream.get_stream("TOLLGATE_SNAPSHOTS"))
        .unwrap();
    let stored = |subject: &str| {
        stack
            .runtime
            .block_on(snapshots.get_last_raw_message_by_subject(subject))
            .ok()
    };
    for service in services {
        until("it has stored a snapshot", || {
            let label = stored(&subject(service, "a".into()))
                .map(|label| serde_json::from_slice::<Value>(&label.payload));
            label.is_some_and(|label| {
                stored(&subject(
                    service,
                    format!("a.{}", label.unwrap()["pieces"].as_u64().unwrap() - 1),
                ))
                .is_some()
            })
        });
        stack.crash(service);
        until("it has read it", || {
            stack
                .log()
                .contains(&format!("{service} in partition 0 starts from a snapshot"))
        });
    }
    assert_eq!(
        stack.publish(&history.lines[..1800].concat())["duplicate"],
        1200
    );

    for service in services {
        let damage = async {
            jetstream
                .publish(subject(service, "a.0".into()), "other".into())
                .await
                .unwrap()
                .await
        };
        stack.runtime.block_on(damage).unwrap();
        stack.crash(service);
        let said = format!(
            "a snapshot of {service} in partition 0 is discarded: its bytes do not match its hash"
        );
        until("it has said so", || stack.log().contains(&said));
    }
    assert_eq!(stack.publish(&history.text())["duplicate"], 1800);
    stack.assert_matches_eval(&history.text());
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn a_full_stream_refuses_clearly_and_recovers_when_it_has_room() {
    let stack = Stack::up();
    let history = History::busy(600);
    let set_room = |stream: &str, has_room: bool| {
        stack.runtime.block_on(async {
            let jetstream = jetstream(&stack).await;
            let info = jetstream
                .get_stream(stream)
                .await
                .unwrap()
                .cached_info()
                .clone();
            let max_messages = if has_room {
                -1
            } else {
                info.state.messages as i64
            };
            jetstream
                .update_stream(Config {
                    max_messages,
                    ..info.config
                })
                .await
                .unwrap();
        })
    };
    stack.publish(&history.lines[..200].concat());
    // Frozen, so that no commit slips in between counting the messages and setting the limit.
    let fill = |writer, stream| {
        stack.signal(writer, Signal::SIGSTOP);
        set_room(stream, false);
        stack.signal(writer, Signal::SIGCONT);
    };
    fill("gateway", "TOLLGATE_0_INPUT");
    let (status, problem) = stack.post(&history.lines[200..400].concat());
    assert_eq!(status, 503);
    assert!(
        problem["detail"]
            .as_str()
            .unwrap()
            .contains("TOLLGATE_0_INPUT: maximum messages exceeded"),
        "{problem}"
    );

    until_not_storing(&stack, "TOLLGATE_0_INPUT: maximum messages exceeded");

    fill("payout", "TOLLGATE_0_PAYOUT");
    set_room("TOLLGATE_0_INPUT", true);
    // A load balancer sends nothing until then, so it must find that out by itself.
    until_well(&stack);
    assert_eq!(stack.post(&history.lines[200..400].concat()).0, 200);
    until("payout says why it is stuck", || {
        stack
            .run(&["status"])
            .stdout
            .contains("PAYOUT: maximum messages exceeded")
    });
    assert!(position_of(&stack, "payout") < 400);

    set_room("TOLLGATE_0_PAYOUT", true);
    stack.publish(&history.text());
    stack.assert_matches_eval(&history.text());
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn a_partition_that_is_added_takes_the_next_new_world() {
    let stack = Stack::up();
    let history = History::busy(300);
    let _owner = Running(
        stack
            .command(&["serve", "payout", "--partitions", "1"])
            .spawn()
            .unwrap(),
    );
    until("the gateway knows of it", || {
        stack.get("/v1/status")["partitions"][1]["partition"] == 1
    });
    stack.publish(&history.text());
    assert_eq!(
        stack.sql("SELECT world, partition FROM worlds ORDER BY 1"),
        ["main|0", "w|1"]
    );
    stack.assert_matches_eval(&history.text());
}

#[test]
fn a_newer_schema_or_commit_is_refused_by_name() {
    let stack = Stack::up();
    stack.sql("INSERT INTO tollgate_store.refinery_schema_history VALUES (999, 'later', '2026-01-01T00:00:00Z', '1')");
    stack
        .run(&["serve", "projector"])
        .assert_fails(2, "the database was made by a newer build");
    stack.runtime.block_on(async {
        let jetstream = jetstream(&stack).await;
        jetstream
            .publish("tollgate.log.0.town", r#"{"tollgate":999}"#.into())
            .await
            .unwrap()
            .await
            .unwrap();
    });
    run(&mut stack.command(&["serve", "town"]), "").assert_fails(1, "has format 999");
}

#[test]
fn the_gateway_pushes_back_while_a_service_that_is_at_work_is_far_behind() {
    let stack = Stack::up();
    let mut history = History::busy(0);
    let (_gateway, url) = stack.serve_listening("gateway", &["--most-unpaid", "10"]);
    let publish = |events: String, flags: &[&str]| {
        run(
            stack.command(&["publish", "-", "--url", &url]).args(flags),
            &events,
        )
    };
    // The projector waits for this lock, and so has no problem to report.
    let lock = stack.lock("cursors");
    // On a busy machine a service can be too slow to answer, and then counts as down.
    until("it pushes back", || {
        history.go_on_to(history.lines.len() + 100);
        let ran = publish(history.text(), &["--retry-for", "0"]);
        ran.code == 2 && ran.stderr.contains("503") && ran.stderr.contains("too far behind")
    });
    drop(lock);
    publish(history.text(), &["--wait"]).ok();
    stack.assert_matches_eval(&history.text());
}
