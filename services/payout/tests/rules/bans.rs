//! A banned player earns nothing, moves nothing, and is on no board.

use serde_json::{Value, json};
use tollgate_payout::view::Topic;
use tollgate_testkit::Game;

const GOLD: &str = "mine.gold_ore";

fn ban(game: &mut Game, type_name: &str) -> Vec<Value> {
    let caused = game.send("ash", type_name, json!({ "reason": "macro" }));
    caused.each("ban.changed", "banned")
}

fn richest(game: &Game) -> Vec<Value> {
    let topic = json!({ "leaderboard": [{ "wealth": null }, { "size": 10, "page": 1, "with_sims": false }] });
    let board = game
        .read(serde_json::from_value::<Topic>(topic).unwrap())
        .unwrap();
    let entries = board["entries"].as_array().unwrap().iter();
    entries.map(|entry| entry["player"].clone()).collect()
}

#[test]
fn nothing_is_earned_given_or_moved_until_the_ban_is_lifted() {
    let mut game = Game::working(&["miner"]);
    game.grant("ash", 100).grant("bo", 50);
    assert_eq!(richest(&game), ["ash", "bo"]);
    assert_eq!(ban(&mut game, "player.banned"), [true]);
    assert!(ban(&mut game, "player.banned").is_empty());
    let before = [game.ash("skills"), game.job("miner")];

    let swing = game.act_with(GOLD, json!({ "tool": "pickaxe" }));
    assert_eq!(swing.types(), ["payout.skipped"]);
    assert_eq!(swing.paid_or_skipped(), "banned");
    let gift = json!({ "reason": "quest", "moves": [{
        "from": { "kind": "system", "owner": "quest" }, "to": { "kind": "player", "owner": "ash" }, "amount": 1,
    }] });
    for (player, type_name, data) in [
        (
            "ash",
            "coins.granted",
            json!({ "amount": 1, "reason": "quest" }),
        ),
        (
            "ash",
            "xp.granted",
            json!({ "amount": 9, "skill": "mining" }),
        ),
        (
            "ash",
            "coins.transferred",
            json!({ "amount": 1, "to": "bo" }),
        ),
        (
            "ash",
            "achievement.completed",
            json!({ "achievement": "any" }),
        ),
        (
            "bo",
            "coins.transferred",
            json!({ "amount": 1, "to": "ash" }),
        ),
        ("bo", "transaction.requested", gift),
    ] {
        assert_eq!(
            game.refusal_of(player, type_name, data),
            "player_banned",
            "{type_name}"
        );
    }
    assert_eq!([game.ash("skills"), game.job("miner")], before);
    assert_eq!(
        [game.ash("banned"), game.balance("ash")],
        [json!(true), json!("100")]
    );
    assert_eq!(richest(&game), ["bo"]);

    assert_eq!(ban(&mut game, "player.unbanned"), [false]);
    assert_eq!(game.wait(60).act(GOLD).paid_or_skipped(), "paid");
    assert_eq!(richest(&game), ["ash", "bo"]);
}

#[test]
fn a_ban_and_a_freeze_are_lifted_apart() {
    let mut game = Game::new();
    game.grant("ash", 100);
    game.send("ash", "player.frozen", json!({}));
    ban(&mut game, "player.banned");
    ban(&mut game, "player.unbanned");
    let spend = json!({ "amount": 1, "reason": "hat" });
    assert_eq!(game.refusal("coins.spent", spend), "wallet_frozen");
}

#[test]
fn no_rent_is_paid_or_owed_to_a_banned_player() {
    let mut game = Game::new();
    game.grant("ash", 1).grant("bo", 100);
    let party = |owner| json!({ "kind": "player", "owner": owner });
    let rent = json!({ "reason": "rent", "from": party("bo"), "to": party("ash"), "amount": 7, "every_days": 1 });
    assert!(
        game.send("bo", "charge.scheduled", rent)
            .has("charge.opened")
    );
    ban(&mut game, "player.banned");
    game.night();
    game.night();
    assert_eq!(game.balance("bo"), "100");
    ban(&mut game, "player.unbanned");
    game.night();
    assert_eq!([game.balance("ash"), game.balance("bo")], ["8", "93"]);
}
