//! Clawing back, debts, and frozen wallets.

use serde_json::{Value, json};
use tollgate_events::{derived::Derived, input::Reversed};
use tollgate_testkit::{Caused, Game};

const GOLD: &str = "mine.gold_ore";

/// The data of a reversal of the first event that has any.
pub(crate) fn reversal_of(events: &[Value]) -> Option<Value> {
    let of = events
        .iter()
        .find_map(|event| Reversed::of(&Derived::parse(&event.to_string()).ok()?))?;
    Some(json!({ "of": of, "reason": "test" }))
}

fn reverse(game: &mut Game, caused: &Caused) -> Caused {
    game.world("reversal.ordered", reversal_of(&caused.0).unwrap())
}

fn holds(game: &Game, player: &str) -> [Value; 2] {
    [game.balance(player), game.state(player)["debt"].clone()]
}

#[test]
fn a_payout_goes_back_once_with_its_tax_its_xp_and_the_rank_that_it_earned() {
    let mut game = Game::with("payout.tax.rate = 0.2").hiring("ash", &["miner"]);
    game.grant("ash", 7).grant_xp("miner", 4995);
    let paid = game.act(GOLD);
    assert_eq!(
        reverse(&mut game, &paid).each("coins.recovered", "amount"),
        ["20", "5"]
    );
    assert_eq!(
        [
            &game.balance("ash"),
            &game.job("miner")["xp"],
            &game.job("miner")["rank"]
        ],
        ["7", "4995", "apprentice"]
    );
    assert_eq!(
        reverse(game.wait(30 * 86_400), &paid).data("request.refused")["reason"],
        "already_reversed"
    );
}

#[test]
fn what_was_spent_becomes_a_debt_that_later_income_repays() {
    let mut game = Game::working(&["miner"]);
    let paid = game.act(GOLD);
    game.send(
        "ash",
        "coins.spent",
        json!({ "amount": 22, "reason": "hat" }),
    );
    reverse(&mut game, &paid);
    assert_eq!(holds(&game, "ash"), ["0", "22"]);
    game.wait(60).act("mine.iron_ore");
    assert_eq!(holds(&game, "ash"), ["0", "12"]);
    game.grant("bo", 20).send(
        "bo",
        "coins.transferred",
        json!({ "to": "ash", "amount": 20 }),
    );
    assert_eq!(holds(&game, "ash"), ["8", "0"]);
}

#[test]
fn a_companys_payout_comes_from_wages_owed_or_else_from_the_employee() {
    for payroll_first in [false, true] {
        let mut game = Game::working(&["miner"]);
        game.grant("ash", 5000).send(
            "ash",
            "company.founded",
            json!({ "company": "deep", "charter": "miner" }),
        );
        game.send("ash", "shift.started", json!({}));
        let paid = game.act(GOLD);
        if payroll_first {
            game.night();
        }
        let from = reverse(&mut game, &paid).data("coins.recovered")["from"]["owner"].clone();
        game.night();
        assert_eq!(
            (from, holds(&game, "ash")),
            (
                json!(if payroll_first { "ash" } else { "deep" }),
                [json!("0"), json!("0")]
            )
        );
    }
}

#[test]
fn a_transfer_comes_back_from_whoever_got_it() {
    let mut game = Game::new();
    let given = game.grant("bo", 1).grant("ash", 30).send(
        "ash",
        "coins.transferred",
        json!({ "to": "bo", "amount": 30 }),
    );
    game.send(
        "bo",
        "coins.spent",
        json!({ "amount": 21, "reason": "hat" }),
    );
    reverse(&mut game, &given);
    assert_eq!(
        [holds(&game, "ash"), holds(&game, "bo")],
        [["30", "0"], ["0", "20"]]
    );
}

#[test]
fn a_reversal_that_no_event_could_call_for_is_rejected() {
    let mut game = Game::working(&["miner"]);
    let sound = reversal_of(&game.act(GOLD).0).unwrap();
    for (pointer, value) in [
        ("/of/moves/0/amount", "-5"),
        ("/of/xp/amount", "1e30"),
        ("/of/moves/0/from/kind", "company"),
        ("/of/moves/0/from/owner", "\0"),
    ] {
        let mut data = sound.clone();
        *data.pointer_mut(pointer).unwrap() = json!(value);
        assert!(
            game.submit(json!({ "type": "reversal.ordered", "data": data }))
                .unwrap_err()
                .starts_with("invalid_value"),
            "{pointer}"
        );
    }
}

#[test]
fn nothing_leaves_a_frozen_wallet_and_income_still_comes_in() {
    let mut game = Game::working(&["miner"]);
    game.grant("bo", 1)
        .grant("ash", 9000)
        .send("ash", "player.frozen", json!({}));
    for (type_name, data) in [
        ("coins.spent", json!({ "amount": 1, "reason": "hat" })),
        ("coins.transferred", json!({ "amount": 1, "to": "bo" })),
        ("shop.ordered", json!({ "item": "trait_boost" })),
        (
            "company.founded",
            json!({ "company": "deep", "charter": "miner" }),
        ),
    ] {
        assert_eq!(game.refusal(type_name, data), "wallet_frozen");
    }
    game.act(GOLD);
    let knockout = game.send("ash", "player.knocked_out", json!({}));
    assert_eq!(
        (
            knockout.has("knockout.suffered"),
            knockout.has("coins.moved")
        ),
        (true, false)
    );
    game.send("ash", "player.unfrozen", json!({}));
    game.buy("trait_boost");
    assert_eq!(game.balance("ash"), "1525");
}
