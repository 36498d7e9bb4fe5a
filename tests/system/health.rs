//! Whenever events cannot be stored, paid or projected, `/readyz`, `status` and the metrics say so and why.

use serde_json::{Value, json};

use crate::{
    faults::jetstream,
    harness::{Stack, history::History, run, until},
    operating::fetch,
};

fn from_gateway(stack: &Stack, path: &str) -> (u16, String) {
    fetch(stack, &format!("{}{path}", stack.settings["TOLLGATE_URL"]))
}

/// Waits for the gateway to name a problem in every way that it has, and gives the code of `/readyz`.
#[track_caller]
fn until_told(stack: &Stack, service: &str, partition: u16, reason: &str, saying: &str) -> u16 {
    let metric = format!(
        "tollgate_problem{{service=\"{service}\",partition=\"{partition}\",reason=\"{reason}\"}} 1\n"
    );
    until(&metric, || {
        from_gateway(stack, "/metrics").1.contains(&metric)
    });
    until(&format!("status says {saying}"), || {
        let status = stack.run(&["status"]);
        let is_its_row = |row: &&str| {
            row.split_whitespace()
                .take(2)
                .eq([&partition.to_string(), service])
        };
        let row = status.stdout.lines().find(is_its_row);
        status.code == 2 && row.is_some_and(|row| row.contains(saying))
    });
    let (code, body) = from_gateway(stack, "/readyz");
    assert!(
        body.contains(&format!("{service} in partition {partition}: ")) && body.contains(saying),
        "{body}"
    );
    assert_eq!(from_gateway(stack, "/readyz?all=true").0, 503);
    code
}

#[track_caller]
pub(crate) fn until_not_storing(stack: &Stack, saying: &str) {
    assert_eq!(until_told(stack, "gateway", 0, "cannot_store", saying), 503);
}

#[track_caller]
pub(crate) fn until_well(stack: &Stack) {
    until("nothing is held up", || {
        from_gateway(stack, "/readyz?all=true") == (200, "ok\n".into())
            && !from_gateway(stack, "/metrics")
                .1
                .contains("tollgate_problem{")
            && stack.run(&["status"]).code == 0
    });
}

#[test]
fn a_gateway_that_can_store_stays_ready_and_names_the_service_that_is_down() {
    let stack = Stack::up();
    assert_eq!(
        from_gateway(&stack, "/readyz?all=true"),
        (200, "ok\n".into())
    );
    stack.without("payout", || {
        assert_eq!(
            until_told(&stack, "payout", 0, "silent", "is not running"),
            200
        );
    });
    until_well(&stack);
}

#[test]
fn a_service_that_is_stuck_with_no_error_says_so() {
    let stack = Stack::up();
    let (_standby, url) = stack.serve_listening("projector", &[]);
    let own = || fetch(&stack, &format!("{url}/readyz"));
    until("it is ready", || own().0 == 200);
    let history = History::busy(100).text();
    let lock = stack.lock("payouts");
    assert_eq!(stack.post(&history).0, 200);
    until("it notices", || {
        let (code, body) = own();
        code == 503 && body.contains("has not advanced")
    });
    assert_eq!(
        until_told(&stack, "projector", 0, "stalled", "has not advanced"),
        200
    );
    // Those that have nothing to do have been still for as long.
    let status = stack.get("/v1/status");
    let services = status["partitions"][0]["services"].as_array().unwrap();
    for service in services.iter().filter(|service| service["lag"] == 0) {
        assert_eq!(service["problem"], Value::Null, "{status}");
    }
    drop(lock);
    until_well(&stack);
    stack.publish(&history);
    stack.assert_matches_eval(&history);
}

fn damage(stack: &Stack, partition: u16, logs: &[&str]) {
    stack.runtime.block_on(async {
        let jetstream = jetstream(stack).await;
        for log in logs {
            let subject = format!("tollgate.log.{partition}.{log}");
            let stored = jetstream.publish(subject, r#"{"tollgate":1,"hash":"#.into());
            stored.await.unwrap().await.unwrap();
        }
    });
}

#[test]
fn a_damaged_partition_halts_alone() {
    let mut stack = Stack::down();
    stack.start(&["--partitions", "2"]);
    let mut history = History::busy(100);
    stack.publish(&history.text());
    let homes = "SELECT world, partition FROM worlds ORDER BY 1";
    assert_eq!(stack.sql(homes), ["main|0", "w|1"]);

    damage(&stack, 0, &["input", "progression", "payout"]);
    for service in ["gateway", "progression", "payout", "town", "projector"] {
        assert_eq!(until_told(&stack, service, 0, "halted", "is damaged"), 200);
    }
    let event = |world: &str, kind: &str, data| {
        json!({ "id": "e", "world": world, "type": kind, "at": history.now, "data": data })
            .to_string()
    };
    let (code, problem) = stack.post(&event("main", "world.closed", json!({})));
    assert_eq!(code, 503);
    assert!(
        problem["detail"].as_str().unwrap().contains("halted"),
        "{problem}"
    );
    // The two have as many worlds, so the first would otherwise get it.
    stack.publish(&event("x", "world.created", json!({})));
    assert_eq!(stack.sql(homes), ["main|0", "w|1", "x|1"]);
    assert!(
        !stack.log().contains("starting it again"),
        "{}",
        stack.log()
    );

    stack.up = None;
    stack.start(&[]);
    history.go_on_to(200);
    stack.publish(&history.text());
    stack.assert_matches_eval(&history.text());
    assert_eq!(
        until_told(&stack, "gateway", 0, "halted", "is damaged"),
        200
    );

    // With nothing left to serve, a process ends.
    stack
        .run(&["serve", "payout", "--partitions", "0"])
        .assert_fails(1, "is damaged");
    damage(&stack, 1, &["input", "payout"]);
    for service in ["gateway", "town", "projector"] {
        let mut serve = stack.command(&["serve", service, "--listen", "127.0.0.1:0"]);
        run(&mut serve, "").assert_fails(1, "is damaged");
    }
}
