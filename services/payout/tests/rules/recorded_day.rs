//! Two thousand actions that reach every step, against results worked out elsewhere in exact fractions.

use serde_json::{Value, json};
use tollgate_engine::Pipeline;
use tollgate_protocol::answer::Verdict;
use tollgate_testkit::event;

fn lines(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn every_result_and_balance_is_exact() {
    let mut pipeline = Pipeline::default();
    let mut outputs = Vec::new();
    for input in lines(include_str!("../../../../tests/cases/payout-day.jsonl")) {
        assert_eq!(
            pipeline.submit(event(&input), &mut outputs).unwrap(),
            Verdict::Accepted
        );
    }
    let outputs = outputs.iter().map(|output| json!(output));
    let results: Vec<_> = outputs
        .filter(|event| event["type"].as_str().unwrap().starts_with("payout."))
        .collect();
    let expected = lines(include_str!(
        "../../../../tests/cases/payout-day.results.jsonl"
    ));
    assert_eq!(results.len(), expected.len());
    for (result, expected) in results.iter().zip(&expected) {
        for (key, value) in expected.as_object().unwrap() {
            let found = if key == "cause" {
                &result[key]
            } else {
                &result["data"][key]
            };
            assert_eq!(found, value, "{key} of {}", expected["cause"]);
        }
    }
    let players = pipeline.services.economy.players();
    let balances: Vec<_> = players
        .map(|view| json!({ "player": view.player, "balance": view.balance }))
        .collect();
    assert_eq!(
        balances,
        lines(include_str!(
            "../../../../tests/cases/payout-day.balances.jsonl"
        ))
    );
}
