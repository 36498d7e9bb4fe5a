//! Alerts on their way to a receiver that fails at first.

use std::collections::BTreeSet;

use axum::http::StatusCode;
use serde_json::json;

use super::{
    Game, id_of,
    receiver::{PATH, Receiver, secret},
};
use crate::harness::{Stack, run, tollgate, until};

const URL: &str = "TOLLGATE_WEBHOOK_URL";
const SECRET: &str = "TOLLGATE_WEBHOOK_SECRET";

fn until_metric(stack: &Stack, console: &str, line: &str) {
    let client = reqwest::Client::builder().tls_certs_only([]).no_proxy();
    let client = client.build().unwrap();
    until(line, || {
        let asking = async {
            client
                .get(format!("{console}/metrics"))
                .send()
                .await?
                .text()
                .await
        };
        let metrics = stack.runtime.block_on(asking).unwrap();
        metrics.lines().any(|found| found == line)
    });
}

#[test]
fn each_new_alert_is_signed_retried_across_a_restart_and_delivered_once() {
    let mut stack = Stack::up();
    let rules = json!({ "alerts": { "factor": 0 } });
    let game = Game::with_history(&stack, json!({ "rules": rules }));
    game.grant(&stack, 4, "before", "quest", 90_000);

    let receiver = Receiver::start(&stack, StatusCode::TEMPORARY_REDIRECT);
    let settings = [
        (URL.to_owned(), receiver.url.clone()),
        (SECRET.to_owned(), secret()),
    ];
    stack.up = None;
    stack.start_as(
        tollgate(&[])
            .args(stack.up_arguments())
            .envs(settings.clone()),
    );
    game.grant(&stack, 4, "p1", "quest", 80_000);
    until("the page says why", || {
        stack
            .page("/console/w/alerts")
            .contains("redirects are not followed")
    });
    receiver.answer(StatusCode::INTERNAL_SERVER_ERROR);
    until("the next attempt is recorded", || {
        stack.page("/console/w/alerts").contains("answered 500")
    });
    stack.crash("console");
    stack.settings.extend(settings);
    let (_second, console) = stack.serve_listening("console", &[]);
    until_metric(&stack, &console, "tollgate_webhook_waiting 1");
    until_metric(&stack, &console, r#"tollgate_alerts_open{kind="player"} 2"#);

    receiver.answer(StatusCode::NO_CONTENT);
    until_metric(&stack, &console, "tollgate_webhook_waiting 0");
    let requests = receiver.requests();
    assert!(requests.len() >= 3);
    for request in &requests {
        assert_eq!(
            (&request.id, &request.body),
            (&requests[0].id, &requests[0].body)
        );
    }
    let body = &requests[0].body;
    assert_eq!(body["type"], "alert.raised");
    assert_eq!(
        body["data"]["summary"],
        "the player `p1` got 80000 `coin` on 2026-01-04, where 30 is usual"
    );
    assert!(!stack.page("/console/w/alerts").contains("has not taken"));

    // Neither making the rows again nor losing Postgres for a while sends one twice, or misses one.
    stack.run(&["rebuild"]).ok();
    stack.without("postgres", || {
        until_metric(
            &stack,
            &console,
            r#"tollgate_alerts_failing{task="read"} 1"#,
        );
    });
    game.grant(&stack, 4, "p1", "quest", 1);
    game.grant_to_all(&stack, 5, 70_000);
    let delivered = "SELECT count(delivered_at), count(*) FROM tollgate_store.webhook_messages";
    until("all are delivered", || stack.sql(delivered) == ["21|21"]);
    let mut requests = receiver.requests();
    assert!(
        requests
            .iter()
            .all(|request| request.is_signed && request.path == PATH)
    );
    requests.retain(|request| request.answered.is_success());
    assert_eq!(requests.len(), 21);
    assert_eq!(
        BTreeSet::from_iter(requests.iter().map(|request| &request.id)).len(),
        21
    );

    let id = id_of(&stack, "player");
    stack
        .run(&["alerts", "close", "--world", "w", &id, "--reason", "Seen"])
        .ok();
    until_metric(
        &stack,
        &console,
        r#"tollgate_alerts_open{kind="player"} 21"#,
    );
    let log = stack.log();
    assert!(log.contains("answered 500") && !log.contains(PATH) && !log.contains(&secret()[6..]));
}

#[test]
fn a_receiver_that_hangs_holds_up_no_pause_and_an_old_message_is_given_up() {
    let mut stack = Stack::down();
    // It takes connections, and never reads from one.
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}{PATH}", silent.local_addr().unwrap());
    let mut up = tollgate(&[]);
    up.args(stack.up_arguments()).env(URL, url);
    run(&mut up, "").assert_fails(2, "needs TOLLGATE_WEBHOOK_SECRET");
    stack.start_as(up.env(SECRET, secret()));

    let rules = json!({ "alerts": { "pause": ["*"], "player_factor": 0 } });
    let game = Game::with_history(&stack, json!({ "rules": rules }));
    game.grant(&stack, 4, "p1", "quest", 90_000);
    until("the key is paused", || {
        stack.sql("SELECT key FROM paused_keys") == ["lobby"]
    });
    let age = "UPDATE tollgate_store.webhook_messages SET queued_at = now() - interval '4 days'";
    stack.sql(age);
    drop(silent);
    until("the page says so", || {
        stack
            .page("/console/w/alerts")
            .contains(r#"Given up: <data value="3">"#)
    });
    let page = stack.page("/console/w/alerts");
    assert!(page.contains("cannot be reached") && !page.contains(PATH));
}

#[test]
fn a_forks_copied_history_sends_nothing_and_pauses_no_key() {
    let mut stack = Stack::down();
    let receiver = Receiver::start(&stack, StatusCode::NO_CONTENT);
    let settings = [(URL, receiver.url.clone()), (SECRET, secret())];
    stack.start_as(tollgate(&[]).args(stack.up_arguments()).envs(settings));
    let rules = json!({ "alerts": { "pause": ["*"] } });
    let game = Game::with_history(&stack, json!({ "rules": rules }));
    let dupe = game.grant(&stack, 4, "p1", "quest", 90_000);
    let pauses =
        "SELECT world, data ->> 'key' FROM staff_log WHERE type = 'grants.paused' ORDER BY 1, 2";
    until("the source pauses its key", || {
        stack.sql(pauses) == ["w|lobby"]
    });
    stack
        .run(&["fork", "--world", "w", "--into", "copy", "--through", &dupe])
        .ok();

    // The watcher that sees the fork's own alerts has seen the copied ones too.
    let arena = "keys create arena --role game --world copy --grant quest --daily-cap 900000";
    let arena = stack.run(&Vec::from_iter(arena.split(' '))).ok();
    let own = game
        .granting(5, "p2", "quest", 90_000)
        .replace(r#""world":"w""#, r#""world":"copy""#);
    let mut publish = stack.command(&["publish", "-", "--wait"]);
    run(publish.env("TOLLGATE_TOKEN", arena.trim()), &own).ok();
    let sent =
        "SELECT in_world, left(alert, 8), count(delivered_at) FROM tollgate_store.webhook_messages
                GROUP BY 1, 2 ORDER BY 1, 2";
    until("the fork's own alerts are sent", || {
        stack.sql(sent).contains(&"copy|20260105|4".into())
    });
    assert_eq!(stack.sql(sent), ["copy|20260105|4", "w|20260104|4"]);
    until("the fork pauses for its own", || {
        stack.sql(pauses).contains(&"copy|arena".into())
    });
    assert_eq!(stack.sql(pauses), ["copy|arena", "w|lobby"]);
    assert_eq!(
        stack.sql("SELECT count(*) FROM alerts WHERE (world, day) = ('copy', '2026-01-04')"),
        ["4"]
    );
}
