//! One world's heavy work, and what it leaves for the others.

use reqwest::Method;
use serde_json::json;

use super::{event, grant};
use crate::harness::{Stack, history::History, until};

/// A world with `players` more who have left. Five stay connected, so that each night has results.
fn crowd(players: usize) -> History {
    let mut history = History::busy(0);
    for player in (0..players).map(|number| format!("guest-{number}")) {
        history.add(&player, "player.joined", json!({}));
        history.add(&player, "player.left", json!({}));
    }
    for player in (5..20).map(|number| format!("p{number}")) {
        history.add(&player, "player.left", json!({}));
    }
    history
}

#[test]
fn a_year_is_struck_as_the_services_keep_up_with_others_in_between_and_through_a_crash() {
    let stack = Stack::with_worlds(&["quiet"]);
    let mut history = crowd(1000);
    stack.publish(&history.text());
    let position = || {
        stack.get("/v1/status")["partitions"][0]["position"]
            .as_u64()
            .unwrap()
    };
    let before = position();

    // The projector waits for this lock, and so the clock waits for the projector.
    let lock = stack.lock("cursors");
    history
        .wait(365 * 86_400)
        .world("clock.advanced", json!({}));
    history.act("p1", "mine.stone");
    let (status, problem) = stack.post(&history.lines[history.lines.len() - 2..].join("\n"));
    assert_eq!(status, 503, "{problem}");
    let nights = (position() - before) / 26;
    assert!((10..120).contains(&nights), "{nights} nights");

    let gift = grant("quiet", "5", "quest").to_string();
    let (_, paid) = stack.request(Method::POST, "/v1/events?wait=true", stack.root(), &gift);
    assert_eq!(
        paid["results"][0]["events"][0]["type"], "coins.moved",
        "{paid}"
    );

    stack.crash("gateway");
    drop(lock);
    let nights = "SELECT count(*) FROM inputs WHERE world = 'w' AND type = 'night.ended'";
    until("the year is struck with nobody asking", || {
        stack.sql(nights) == ["365"]
    });
    let counts = stack.publish(&history.text());
    assert_eq!(counts["accepted"], 1, "{counts}");
    let states = crate::harness::eval(&history.text(), &["--state"]);
    let expected = states.iter().find(|state| state["player"] == "p1").unwrap();
    assert_eq!(
        stack.get("/v1/worlds/w/players/p1")["balance"],
        expected["balance"]
    );
    assert_eq!(stack.run(&["audit", "--json"]).json()["mismatches"], 0);
}

#[test]
fn each_hour_that_a_key_makes_a_clock_strike_counts_against_its_rate() {
    let stack = Stack::with_worlds(&["w"]);
    let token = stack.new_token("slow --role game --world w --rate 2");
    let advance = |at: &str| {
        let mut advance = event("w", "clock.advanced", json!({}));
        advance["at"] = at.into();
        stack.request(Method::POST, "/v1/events", &token, &advance.to_string())
    };
    assert_eq!(advance("2026-02-04T10:00:00Z").0, 200);
    let (status, problem) = advance("2026-03-06T10:00:00Z");
    assert_eq!(status, 429, "{problem}");
    // 720 hours at 2 a second, less the time that has passed.
    assert!(
        (240..=361).contains(&problem["retry_after_s"].as_u64().unwrap()),
        "{problem}"
    );
}
