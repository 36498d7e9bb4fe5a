//! Grants, spends and transfers.

use serde_json::{Value, json};
use tollgate_testkit::Game;

#[test]
fn the_reason_names_the_faucet_or_the_sink() {
    let mut game = Game::new();
    let granted = game.send(
        "ash",
        "coins.granted",
        json!({ "amount": "12.5", "reason": "quest" }),
    );
    assert_eq!(
        granted.data("coins.moved")["from"],
        json!({ "kind": "system", "owner": "grant:quest" })
    );
    let spent = game.send(
        "ash",
        "coins.spent",
        json!({ "amount": 0.000001, "reason": "labour" }),
    );
    assert_eq!(
        spent.data("coins.moved")["to"],
        json!({ "kind": "system", "owner": "spend:labour" })
    );
    assert_eq!(game.balance("ash"), "12.499999");
}

#[test]
fn a_transfer_moves_all_or_nothing_and_only_to_another_known_player() {
    let mut game = Game::new();
    game.grant("ash", 100)
        .send("bo", "player.joined", json!({}));
    for (type_name, data, reason) in [
        (
            "coins.transferred",
            json!({ "to": "ash", "amount": 1 }),
            "self_transfer",
        ),
        (
            "coins.transferred",
            json!({ "to": "Bo", "amount": 1 }),
            "unknown_player",
        ),
        (
            "coins.transferred",
            json!({ "to": "bo", "amount": "100.000001" }),
            "insufficient_funds",
        ),
        (
            "coins.transferred",
            json!({ "to": "bo", "amount": 1, "currency": "gem" }),
            "unknown_currency",
        ),
        (
            "coins.spent",
            json!({ "amount": 101, "reason": "hat" }),
            "insufficient_funds",
        ),
        (
            "coins.granted",
            json!({ "amount": 1, "reason": "quest", "currency": "gem" }),
            "unknown_currency",
        ),
    ] {
        assert_eq!(game.refusal(type_name, data), reason);
    }
    assert_eq!(game.balance("bo"), "0");
    game.send(
        "ash",
        "coins.transferred",
        json!({ "to": "bo", "amount": 100 }),
    );
    assert_eq!([game.balance("ash"), game.balance("bo")], ["0", "100"]);
}

#[test]
fn what_is_no_number_or_is_negative_is_rejected_by_name_and_credits_nobody() {
    let mut game = Game::working(&["miner"]).hiring("bo", &["miner"]);
    let huge: Value = serde_json::from_str("1e999").unwrap();
    let mut rejects = |type_name, data, key: &str| {
        let rejection = game
            .submit(json!({ "type": type_name, "player": "ash", "data": data }))
            .unwrap_err();
        assert!(
            rejection.starts_with(&format!("invalid_value: data.{key}: ")),
            "{rejection}"
        );
    };
    for bad in [json!("NaN"), json!("Infinity"), huge] {
        rejects(
            "coins.granted",
            json!({ "amount": bad, "reason": "quest" }),
            "amount",
        );
        rejects(
            "action.performed",
            json!({ "action": "mine.stone", "pos": { "x": bad, "z": 0 } }),
            "pos.x",
        );
        rejects(
            "action.performed",
            json!({ "action": "mine.stone", "pos": { "x": 0, "z": 0 }, "health": bad }),
            "health",
        );
    }
    rejects(
        "coins.spent",
        json!({ "amount": -50, "reason": "hat" }),
        "amount",
    );
    rejects(
        "coins.transferred",
        json!({ "amount": -50, "to": "bo" }),
        "amount",
    );
    rejects(
        "shop.ordered",
        json!({ "item": "booster", "level": -1 }),
        "level",
    );
    game.act("mine.iron_ore");
    assert_eq!([game.balance("ash"), game.balance("bo")], ["10", "0"]);
}

#[test]
fn balances_follow_ids_through_a_swap_of_names() {
    let mut game = Game::new();
    game.grant("p1", 70)
        .send("p1", "player.joined", json!({ "name": "Ash" }));
    game.send("p1", "player.joined", json!({ "name": "Ember" }));
    game.send("p2", "player.joined", json!({ "name": "Ash" }));
    assert_eq!([game.balance("p1"), game.balance("p2")], ["70", "0"]);
}
