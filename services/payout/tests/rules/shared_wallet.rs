//! One wallet that every player earns into and spends from.

use serde_json::json;
use tollgate_testkit::{TimedWorld, types};

#[test]
fn a_shared_wallet_takes_all_income_pays_for_all_and_is_never_overdrawn_by_a_night() {
    let mut world = TimedWorld::with("payout.shared_wallet = 'farm'");
    let players: Vec<_> = (0..15).map(|number| format!("p{number}")).collect();
    world.play(
        "ash",
        "profession.selected",
        json!({ "profession": "miner" }),
    );
    world.dig("ash");
    world.play(
        "newcomer",
        "coins.granted",
        json!({ "amount": 95, "reason": "gift" }),
    );
    assert_eq!(
        types(&world.play(
            "bo",
            "coins.spent",
            json!({ "amount": 5, "reason": "seeds" })
        )),
        ["coins.moved"]
    );
    assert_eq!(
        ["ash", "bo", "farm"].map(|player| world.state(player)["balance"].clone()),
        ["100"; 3]
    );
    let transfer = world.play(
        "bo",
        "coins.transferred",
        json!({ "amount": 1, "to": "ash" }),
    );
    assert_eq!(transfer[0]["data"]["reason"], "self_transfer");

    players
        .iter()
        .for_each(|player| drop(world.play(player, "player.joined", json!({}))));
    world
        .send("2026-01-06T02:00:00Z", None, "clock.advanced", json!({}))
        .unwrap();
    // A tenth of what is left, fifteen times over.
    assert!(
        world.state("ash")["balance"]
            .as_str()
            .unwrap()
            .starts_with("20.5891")
    );
}

#[test]
fn a_reversal_takes_back_from_the_shared_wallet_and_anyone_repays_its_debt() {
    let mut world = TimedWorld::with("payout.shared_wallet = 'farm'");
    let granted = world.play(
        "ash",
        "coins.granted",
        json!({ "amount": 10, "reason": "gift" }),
    );
    world.play(
        "bo",
        "coins.spent",
        json!({ "amount": 6, "reason": "seeds" }),
    );
    for event in granted.iter().rev() {
        let of = json!({ "event": event["id"], "player": "ash", "moves": [event["data"]] });
        world
            .send(
                "10:00",
                None,
                "reversal.ordered",
                json!({ "of": of, "reason": "test" }),
            )
            .unwrap();
    }
    let standing = |world: &TimedWorld| {
        json!([
            world.state("farm")["balance"],
            world.state("farm")["debt"],
            world.state("ash")["debt"]
        ])
    };
    assert_eq!(standing(&world), json!(["0", "6", "6"]));
    world.play(
        "bo",
        "coins.granted",
        json!({ "amount": 10, "reason": "gift" }),
    );
    assert_eq!(standing(&world), json!(["4", "0", "0"]));
}

#[test]
fn income_reversed_by_its_own_id_comes_out_of_the_shared_wallet() {
    let mut world = TimedWorld::with("payout.shared_wallet = 'farm'");
    let granted = world.play(
        "ash",
        "coins.granted",
        json!({ "amount": 10, "reason": "gift" }),
    );
    let of = json!({ "event": granted[0]["id"], "player": "ash", "moves": [granted[0]["data"]] });
    world
        .send(
            "10:00",
            None,
            "reversal.ordered",
            json!({ "of": of, "reason": "test" }),
        )
        .unwrap();
    assert_eq!(
        [&world.state("farm")["balance"], &world.state("ash")["debt"]],
        ["0", "0"]
    );
}

#[test]
fn nobody_spends_from_a_frozen_shared_wallet() {
    let mut world = TimedWorld::with("payout.shared_wallet = 'farm'");
    world.play(
        "ash",
        "coins.granted",
        json!({ "amount": 10, "reason": "gift" }),
    );
    world.play("farm", "player.frozen", json!({}));
    let spent = world.play(
        "bo",
        "coins.spent",
        json!({ "amount": 5, "reason": "seeds" }),
    );
    assert_eq!(spent[0]["data"]["reason"], "wallet_frozen");
}

#[test]
fn a_frozen_member_of_a_shared_wallet_neither_spends_nor_is_fined_and_the_others_go_on() {
    let mut world = TimedWorld::with("payout.shared_wallet = 'farm'");
    world.play(
        "bo",
        "coins.granted",
        json!({ "amount": 2000, "reason": "gift" }),
    );
    world.play("ash", "player.frozen", json!({}));
    let mut balance_after = |player| {
        world.play(
            player,
            "coins.spent",
            json!({ "amount": 500, "reason": "seeds" }),
        );
        world.play(player, "player.knocked_out", json!({}));
        world.state("farm")["balance"].take()
    };
    assert_eq!([balance_after("ash"), balance_after("bo")], ["2000", "500"]);
}
