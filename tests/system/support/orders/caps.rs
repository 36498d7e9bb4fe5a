//! What a key's reversals take is set against what it gives, and nothing else is.

use reqwest::Method;
use serde_json::{Value, json};

use super::{DUPE, FIRE, HAT, Staff, WALLETS, correction, spent_by_a_mule, sql_comes_to};
use crate::harness::{Stack, history::History};

#[test]
fn no_mix_of_corrections_lets_a_key_with_no_cap_give_coins_or_items() {
    let stack = spent_by_a_mule();
    let desk = Staff::new(&stack, "desk", &["--role", "support"]);
    let failure = |order| desk.order(&order)["failures"][0]["reason"].clone();
    assert_eq!(
        failure(correction("a", "reverse", FIRE, false)),
        "over_daily_cap"
    );
    desk.order(&correction("b", "reverse", DUPE, true));
    assert_eq!(failure(correction("c", "reverse", HAT, false)), Value::Null);
    assert_eq!(
        failure(correction("d", "undo", DUPE, false)),
        "over_daily_cap"
    );
    sql_comes_to(&stack, "SELECT count(*) FROM reversals", &["2"]);
    assert_eq!(stack.sql(WALLETS), ["ash|0|0", "bo|0|0"]);
    stack.assert_audits_clean();
}

#[test]
fn a_correction_that_the_rules_refuse_makes_no_room_under_a_cap() {
    let stack = Stack::up();
    let mut history = History::new(json!({ "items": { "sword": { "unique": true } } }));
    history.add("bo", "player.joined", json!({}));
    let [ash, bo] = ["ash", "bo"].map(|owner| json!({ "kind": "player", "owner": owner }));
    let system = json!({ "kind": "system", "owner": "quest" });
    let sword = |from, to, id| json!({ "from": from, "to": to, "item": "sword", "amount": 1, "instance": id });
    let purse = json!({ "from": system, "to": ash, "amount": 100 });
    let moves = |moves: &[Value]| json!({ "reason": "quest", "moves": moves });
    let coins = |amount: u32| json!({ "amount": amount, "reason": "quest" });
    let [small, older, chest, kept, _, _, hat, cape] = [
        ("coins.granted", coins(100)),
        ("coins.granted", coins(100)),
        (
            "transaction.requested",
            moves(&[purse.clone(), sword(&system, &ash, "s1")]),
        ),
        (
            "transaction.requested",
            moves(&[purse, sword(&system, &ash, "s2")]),
        ),
        ("transaction.requested", moves(&[sword(&ash, &bo, "s1")])),
        ("coins.granted", coins(1000)),
        ("coins.spent", coins(100)),
        ("coins.spent", coins(100)),
    ]
    .map(|(type_name, data)| {
        history.add("ash", type_name, data);
        history.last_id()
    });
    history.world(
        "reversal.ordered",
        json!({ "event": older, "reason": "by an admin" }),
    );
    stack.publish(&history.text());
    let desk = Staff::new(&stack, "desk", &["--role", "support"]);
    for (event, answer) in [
        (&older, "refused"),
        (&chest, "refused"),
        (&hat, "over_daily_cap"),
        (&small, "applied"),
        (&small, "refused"),
        (&hat, "applied"),
        (&cape, "over_daily_cap"),
        (&kept, "applied"),
    ] {
        let line = history.world(
            "reversal.ordered",
            json!({ "event": event, "reason": "ticket" }),
        );
        let (_, reply) = stack.request(Method::POST, "/v1/events?wait=true", &desk.token, &line);
        let result = &reply["results"][0];
        let said = result["outcome"].as_str().or(result["reason"].as_str());
        assert_eq!(said, Some(answer), "{event}");
    }
    // It might have been refused too, and the key can still put it right.
    assert_eq!(
        desk.order(&correction("u", "undo", &kept, false))["status"],
        "done"
    );
    sql_comes_to(&stack, WALLETS, &["ash|1100|0", "bo|0|0"]);
}

#[test]
fn a_clawback_and_its_undoing_make_no_room_under_a_cap() {
    let stack = Stack::up();
    let mut history = History::new(json!({}));
    history.add("bo", "player.joined", json!({}));
    let coins = json!({ "amount": 500, "reason": "quest" });
    let [_, hat, dupe, _] = [
        ("coins.granted", coins.clone()),
        ("coins.spent", coins.clone()),
        ("coins.granted", coins),
        ("coins.transferred", json!({ "to": "bo", "amount": 500 })),
    ]
    .map(|(type_name, data)| {
        history.add("ash", type_name, data);
        history.last_id()
    });
    history.world(
        "reversal.ordered",
        json!({ "event": dupe, "reason": "by an admin" }),
    );
    stack.publish(&history.text());
    let desk = Staff::new(&stack, "desk", &["--role", "support"]);
    for order in [
        correction("a", "reverse", &dupe, true),
        correction("b", "undo", "a", false),
    ] {
        assert_eq!(desk.order(&order)["status"], "done");
    }
    let refund = desk.order(&correction("c", "reverse", &hat, false));
    assert_eq!(refund["failures"][0]["reason"], "over_daily_cap");
}

#[test]
fn what_another_key_gave_back_makes_no_room_under_a_cap() {
    let stack = spent_by_a_mule();
    let desk = Staff::new(&stack, "desk", &["--role", "support"]);
    let admin = Staff::new(&stack, "boss", &["--role", "admin"]);
    desk.order(&correction("a", "reverse", DUPE, false));
    admin.order(&correction("b", "undo", "a", false));
    admin.order(&correction("c", "reverse", DUPE, false));
    let undone = desk.order(&correction("d", "undo", "c", false));
    assert_eq!(undone["failures"][0]["reason"], "over_daily_cap");
}

#[test]
fn a_key_with_no_cap_undoes_all_of_its_own_order_or_none() {
    let stack = Stack::up();
    let mut history = History::new(json!({ "items": { "iron": { "buy": 10 } } }));
    history.add("bo", "group.founded", json!({ "group": "crew" }));
    let [ash, crew] = [("player", "ash"), ("group", "crew")]
        .map(|(kind, owner)| json!({ "kind": kind, "owner": owner }));
    let deposit =
        json!({ "reason": "dues", "moves": [{ "from": ash, "to": crew, "amount": 400 }] });
    for (type_name, data) in [
        (
            "coins.granted",
            json!({ "amount": 1000, "reason": "quest" }),
        ),
        ("shop.ordered", json!({ "item": "iron" })),
        ("transaction.requested", deposit),
        ("coins.transferred", json!({ "to": "bo", "amount": 500 })),
    ] {
        history.add("ash", type_name, data);
    }
    stack.publish(&history.text());
    let desk = Staff::new(&stack, "desk", &["--role", "support"]);
    for order in [
        correction("a", "reverse", DUPE, true),
        correction("b", "undo", "a", false),
    ] {
        assert_eq!(desk.order(&order)["status"], "done");
    }
    let all = json!({ "id": "c", "action": "reverse", "player": "ash", "follow": true, "reason": "dupe" });
    assert_eq!(desk.order(&all)["status"], "done");
    // The iron stays refunded, so this would give ten more than the key took.
    let undo = correction("d", "undo", "c", false);
    let preview = desk.post("orders?dry_run=true", &undo).1;
    let outcome = desk.order(&undo);
    assert_eq!(outcome["status"], "failed");
    for said in [preview, outcome] {
        assert_eq!(said["failures"][0]["reason"], "over_daily_cap");
    }
    let balance =
        |player: &str| stack.get(&format!("/v1/worlds/w/players/{player}"))["balance"].clone();
    assert_eq!(["ash", "bo"].map(balance), ["0", "0"]);
}
