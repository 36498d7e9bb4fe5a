//! `?wait=true`.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Stack, eval, history::History};

fn wait(stack: &Stack, events: &str) -> Vec<Value> {
    let (_, reply) = stack.request(Method::POST, "/v1/events?wait=true", stack.root(), events);
    reply["results"]
        .as_array()
        .unwrap_or_else(|| panic!("{reply}"))
        .clone()
}

fn events_of(results: &[Value]) -> Vec<Value> {
    results
        .iter()
        .flat_map(|result| result["events"].as_array().unwrap().clone())
        .collect()
}

#[test]
fn each_result_has_what_eval_gives_and_so_has_its_duplicate_after_a_restart() {
    let stack = Stack::up();
    let mut history = History::busy(400);
    history.add("p1", "town.founded", json!({ "town": "oak" }));
    history.wait(86_400).world("clock.advanced", json!({}));
    history.act("p1", "mine.stone");
    let first: Vec<_> = history
        .lines
        .chunks(13)
        .flat_map(|lines| wait(&stack, &lines.concat()))
        .collect();
    assert_eq!(events_of(&first), eval(&history.text(), &[]));
    for result in &first {
        assert!(
            result["events"]
                .as_array()
                .unwrap()
                .iter()
                .all(|event| event["cause"] == result["id"]),
            "{result}"
        );
    }

    // The gateway now has none of it at hand, and must search the logs.
    stack.crash("gateway");
    stack.publish(&history.act("p2", "mine.stone"));
    let chosen = [401, 0, 200, 13, 12, 400, 200];
    let again = wait(
        &stack,
        &chosen.map(|index| history.lines[index].as_str()).concat(),
    );
    for (mut result, index) in again.into_iter().zip(chosen) {
        assert_eq!(result["status"].take(), "duplicate");
        result["status"] = json!("accepted");
        assert_eq!(result, first[index]);
    }
}

#[test]
fn the_outcome_says_what_the_rules_did_and_needs_neither_the_town_nor_postgres() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    history.act("ash", "mine.iron_ore");
    history.add(
        "ash",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    history.act("ash", "mine.iron_ore");
    history.add(
        "ash",
        "coins.spent",
        json!({ "amount": 11, "reason": "hats" }),
    );
    history.add("ash", "coins.spent", json!({}));
    let results = stack.without("town", || {
        stack.without("postgres", || wait(&stack, &history.text()))
    });
    let outcomes: Value = results
        .iter()
        .map(|result| result["outcome"].clone())
        .collect();
    assert_eq!(
        outcomes,
        json!(["applied", "skipped", "applied", "applied", "refused", null])
    );
    assert_eq!(
        (&results[5]["status"], &results[5]["events"]),
        (&json!("rejected"), &json!([]))
    );
    assert_eq!(
        stack
            .request(Method::POST, "/v1/events?wiat=true", stack.root(), "")
            .0,
        400
    );
}
