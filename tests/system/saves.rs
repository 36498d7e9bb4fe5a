//! `tollgate fork`.

use std::process::Stdio;

use reqwest::Method;
use serde_json::{Value, json};
use tollgate_events::Timestamp;

use crate::{
    backups::{on_folder, restored_from},
    harness::{Running, Stack, eval, history::History, json_lines, until, until_some},
};

const DAY_S: i64 = 86_400;

/// Without what follows from the world's own id.
fn anonymous(mut event: Value) -> Value {
    let is_uuid = |value: &Value| {
        value
            .as_str()
            .is_some_and(|text| text.len() == 36 && text.matches('-').count() == 4)
    };
    if let Some(fields) = event.as_object_mut() {
        fields.retain(|name, value| name != "world" && !is_uuid(value));
        fields
            .values_mut()
            .for_each(|value| *value = anonymous(value.take()));
    }
    event
}

fn all_anonymous(events: Vec<Value>) -> Vec<Value> {
    events.into_iter().map(anonymous).collect()
}

/// Shows the first that differs, and not all of them.
#[track_caller]
pub(crate) fn assert_same(found: &[Value], expected: &[Value]) {
    for (found, expected) in found.iter().zip(expected) {
        assert_eq!(found.to_string(), expected.to_string());
    }
    assert_eq!(found.len(), expected.len());
}

fn in_world(world: &str, lines: &str) -> String {
    lines.replace(r#""world":"w""#, &format!(r#""world":"{world}""#))
}

impl Stack {
    #[track_caller]
    fn fork(&self, source: &str, into: &str, flags: &[&str]) -> Value {
        self.run(
            &[
                &["fork", "--json", "--world", source, "--into", into],
                flags,
            ]
            .concat(),
        )
        .json()
    }

    fn ask_for_fork(&self, token: &str, source: &str, request: Value) -> (u16, Value) {
        self.request(
            Method::POST,
            &format!("/v1/worlds/{source}/forks"),
            token,
            &request.to_string(),
        )
    }

    pub(crate) fn whole_feed(&self, world: &str) -> Vec<Value> {
        let tail = [
            "tail",
            "--from-start",
            "--no-follow",
            "--json",
            "--world",
            world,
        ];
        json_lines(&self.run(&tail).ok())
    }

    fn state_of(&self, world: &str) -> Vec<Value> {
        let players = (0..20).map(|number| format!("players/p{number}"));
        let paths = players.chain(["towns/oak", "towns/oak/forecast", "rules"].map(String::from));
        paths
            .map(|path| anonymous(self.get(&format!("/v1/worlds/{world}/{path}"))))
            .collect()
    }

    fn token_of(&self, key: &str) -> String {
        let arguments = Vec::from_iter(["keys", "create"].into_iter().chain(key.split(' ')));
        self.run(&arguments).ok().trim().into()
    }

    pub(crate) fn assert_audits_clean(&self) {
        assert_eq!(self.run(&["audit", "--json"]).json()["mismatches"], 0);
    }
}

/// It has no seed of its own, so that its draws follow from its id.
fn eventful_history() -> History {
    let mut history = History::busy(200);
    history.lines[0] = history.lines[0].replace(r#""seed":7,"#, "");
    history.add("p1", "player.joined", json!({ "name": "Ash" }));
    history.add("p2", "player.joined", json!({ "name": "Birch" }));
    history.add("p1", "town.founded", json!({ "town": "oak" }));
    history.add("p2", "town.joined", json!({ "town": "oak" }));
    for (days, rate) in [(1, "0.1"), (3, "0.2")] {
        let rules = json!({ "payout": { "tax": { "rate": rate } } });
        let from = history.now.plus_s(days * DAY_S - 60);
        history.world("rules.scheduled", json!({ "from": from, "rules": rules }));
    }
    history.add(
        "p3",
        "coins.transferred",
        json!({ "to": "p4", "amount": 3000 }),
    );
    history.world(
        "reversal.ordered",
        json!({ "event": "e10", "reason": "a cheat" }),
    );
    history.wait(DAY_S).world("clock.advanced", json!({}));
    // A night's fine has no sender's id to go by.
    let results = eval(&history.text(), &[]);
    let fine = results
        .iter()
        .rfind(|event| event["type"] == "coins.moved" && event["data"]["to"]["kind"] == "system")
        .unwrap();
    assert_eq!(fine["cause"], format!("e{}", history.lines.len() - 1));
    let of = json!({ "event": fine["id"], "player": fine["player"], "moves": [fine["data"]] });
    history.world("reversal.ordered", json!({ "of": of, "reason": "mercy" }));
    history.go_on_to(300);
    history
}

#[test]
fn a_fork_is_its_source_as_it_stood_and_goes_on_as_that_would_have() {
    let mut stack = Stack::down();
    stack.start(&["--partitions", "2"]);
    let mut history = eventful_history();
    let saved_at = history.now;
    let saved_count = history.lines.len();
    stack.publish(&history.text());
    let saved_state = stack.state_of("w");
    let saved_feed = stack.whole_feed("w");

    history.wait(1).go_on_to(400);
    history.wait(3 * DAY_S).world("clock.advanced", json!({}));
    history.go_on_to(450);
    history.now = saved_at;
    history.add(
        "p5",
        "coins.granted",
        json!({ "amount": 9, "reason": "late" }),
    );
    stack.publish(&history.text());
    let source_feed = stack.whole_feed("w");

    let at = ["--at", &saved_at.to_string()];
    let reply = stack.fork("w", "save", &at);
    assert_eq!(
        json!([reply["late"], reply["duplicate"]]),
        json!([1, false])
    );
    assert_same(&stack.state_of("save"), &saved_state);
    assert_same(
        &all_anonymous(stack.whole_feed("save")),
        &all_anonymous(saved_feed),
    );
    assert_eq!(stack.fork("w", "save", &at)["duplicate"], true);

    let counts = stack.publish(&in_world(
        "save",
        &history.lines[saved_count - 20..].concat(),
    ));
    assert_eq!(
        counts["accepted"],
        history.lines.len() - saved_count,
        "{counts}"
    );
    assert_same(
        &all_anonymous(stack.whole_feed("save")),
        &all_anonymous(source_feed.clone()),
    );
    let again = history.world(
        "reversal.ordered",
        json!({ "event": "e10", "reason": "twice" }),
    );
    let (_, reply) = stack.request(
        Method::POST,
        "/v1/events?wait=true",
        &stack.settings["TOLLGATE_TOKEN"],
        &in_world("save", &again),
    );
    assert_eq!(
        reply["results"][0]["events"][0]["data"]["reason"],
        "already_reversed"
    );
    let exported = stack.run(&["export", "inputs", "--world", "save"]).ok();
    let mut evaluated = eval(&exported, &[]);
    evaluated.retain(|event| event["type"] != "rules.published");
    assert_same(&evaluated, &stack.whole_feed("save"));
    assert_same(&stack.whole_feed("w"), &source_feed);

    // Going back undoes a close, and not an erasure.
    stack.run(&["erase", "p2", "--world", "save"]).ok();
    stack.run(&["close", "--world", "save"]).ok();
    stack.fork(
        "save",
        "older",
        &["--through", &format!("e{}", saved_count - 1)],
    );
    let mut expected = saved_state;
    expected[2]["name"] = Value::Null;
    expected[2]["snapshot"]["username"] = Value::Null;
    assert_same(&stack.state_of("older"), &expected);
    stack.fork("save", "reopened", &[]);
    assert_eq!(
        stack.publish(&in_world("reopened", &history.act("p1", "mine.stone")))["accepted"],
        1
    );

    let root = &stack.settings["TOLLGATE_TOKEN"];
    for (source, request, status) in [
        ("w", json!({ "into": "save" }), 409),
        ("w", json!({ "into": "main" }), 409),
        ("w", json!({ "into": "w" }), 409),
        ("nowhere", json!({ "into": "new" }), 404),
        (
            "w",
            json!({ "into": "new", "at": "2026-01-05T09:59:59Z" }),
            400,
        ),
        ("w", json!({ "into": "new", "through": "e9999" }), 400),
        ("w", json!({ "into": ".." }), 400),
        (
            "w",
            json!({ "into": "new", "through": "e1", "at": saved_at }),
            400,
        ),
    ] {
        assert_eq!(
            stack.ask_for_fork(root, source, request.clone()).0,
            status,
            "{request}"
        );
    }
    let unreachable = json!({ "id": "c", "world": ".", "type": "world.created", "at": saved_at });
    let (_, reply) = stack.post(&unreachable.to_string());
    assert_eq!(reply["results"][0]["reason"], "invalid_value");
    assert_eq!(stack.try_get("/v1/worlds/new/rules").0, 404);
    stack.assert_audits_clean();

    let file = stack.folder.path().join("backup");
    on_folder(&stack, "backup", &file).json();
    stack.up = None;
    let (restored, _) = restored_from(&file);
    assert_same(&restored.state_of("older"), &expected);
    assert_eq!(restored.fork("w", "save", &at)["duplicate"], true);
    until("the forks are in SQL", || {
        restored.sql("SELECT world, source FROM forks WHERE whole ORDER BY 1")
            == ["older|save", "reopened|save", "save|w"]
    });
}

#[test]
fn a_games_fork_of_a_wall_world_is_no_world_until_the_same_request_finishes_it() {
    let stack = Stack::up();
    let game = "--role game --world w --create-prefix save- --grant quest --daily-cap 100";
    let token = stack.token_of(&format!("lobby {game}"));
    let slow_token = stack.token_of(&format!("slow {game} --rate 2"));

    // Two days of history, loaded in one request, so that its hours are struck among its events.
    let mut history = History::busy(150);
    let shift_s = tollgate_host::real_time()
        .seconds_since(history.now)
        .floor()
        - 2 * DAY_S;
    let mut events = json_lines(&history.text());
    events.retain(|event| event["type"] != "clock.advanced");
    events[0]["data"]["clock"] = json!("wall");
    for event in &mut events {
        let at: Timestamp = event["at"].as_str().unwrap().parse().unwrap();
        event["at"] = json!(at.plus_s(shift_s));
    }
    assert_eq!(stack.post(&json!(events).to_string()).0, 200);
    history.now = tollgate_host::real_time();
    let mut grant = |world: &str, amount: u32| {
        let line = history.add(
            "p1",
            "coins.granted",
            json!({ "amount": amount, "reason": "quest" }),
        );
        let (_, reply) = stack.request(Method::POST, "/v1/events", &token, &in_world(world, &line));
        let result = &reply["results"][0];
        result.get("reason").unwrap_or(&result["status"]).clone()
    };
    assert_eq!(grant("w", 60), "accepted");

    assert_eq!(
        stack
            .ask_for_fork(&token, "w", json!({ "into": "staging" }))
            .0,
        403
    );
    assert_eq!(
        stack
            .ask_for_fork(&token, "main", json!({ "into": "save-1" }))
            .0,
        403
    );
    let mut slow = stack.command(&[
        "fork",
        "--world",
        "w",
        "--into",
        "save-1",
        "--token",
        &slow_token,
    ]);
    let slow = Running(slow.stderr(Stdio::null()).spawn().unwrap());
    until("a part is copied", || {
        stack.sql("SELECT FROM inputs WHERE world = 'save-1'").len() > 3
    });
    drop(slow);
    stack.crash("gateway");
    until("the gateway is back", || stack.run(&["status"]).code == 0);

    assert_eq!(stack.sql("SELECT whole, key FROM forks"), ["f|slow"]);
    for read in ["players/p0", "rules", "feed"] {
        let (status, problem) = stack.try_get(&format!("/v1/worlds/save-1/{read}"));
        assert!(
            status == 404 && problem.to_string().contains("not whole"),
            "{problem}"
        );
    }
    assert_eq!(grant("save-1", 1), "unknown_world");
    assert_eq!(
        stack
            .ask_for_fork(&token, "save-1", json!({ "into": "save-2" }))
            .0,
        404
    );
    stack
        .run(&["export", "inputs", "--world", "save-1"])
        .assert_fails(2, "not whole");
    stack.assert_audits_clean();

    // The fork's moment was fixed when it began.
    assert_eq!(grant("w", 7), "accepted");
    let before_that = until_some("the grant is paid", || {
        let feed = stack.whole_feed("w");
        let place = feed.iter().position(|event| {
            event["data"]["amount"] == "7" && event["data"]["reason"] == "quest"
        })?;
        Some(all_anonymous(feed[..place].to_vec()))
    });
    assert_eq!(
        stack
            .ask_for_fork(&token, "w", json!({ "into": "save-1" }))
            .1["duplicate"],
        false
    );
    // An hour may be struck meanwhile.
    let copied = all_anonymous(stack.whole_feed("save-1"));
    assert_same(&copied[..before_that.len()], &before_that);
    assert!(
        copied[before_that.len()..]
            .iter()
            .all(|event| event["data"]["reason"] != "quest")
    );

    let capped = grant("save-1", 41);
    let is_still_that_day =
        stack.sql("SELECT (now() - interval '10 minutes')::date = now()::date") == ["t"];
    assert!(capped == "over_daily_cap" || !is_still_that_day, "{capped}");

    // A fork of an earlier time strikes the hours since then by itself.
    let first_hour = events[0]["at"]
        .as_str()
        .unwrap()
        .parse::<Timestamp>()
        .unwrap()
        .plus_s(3600);
    stack.fork("w", "save-3", &["--at", &first_hour.to_string()]);
    until("its clock has caught up", || {
        stack
            .sql("SELECT DISTINCT struck_at FROM worlds WHERE world IN ('w', 'save-3')")
            .len()
            == 1
            && stack.sql("SELECT FROM forks WHERE whole").len() == 2
    });
    assert_eq!(
        stack
            .sql("SELECT world FROM inputs WHERE key = 'lobby' AND world = 'save-3'")
            .len(),
        0
    );
    stack.assert_audits_clean();
}
