//! A refund revokes what was bought.

use serde_json::{Value, json};
use tollgate_testkit::Game;

use crate::reversals::{FORMS, reverse};

const GOLD: &str = "mine.gold_ore";

fn rich(mut game: Game) -> Game {
    game.grant("ash", 200_000);
    game
}

fn goods(game: &Game) -> [Value; 4] {
    ["balance", "slots", "timers", "reveal_tokens"].map(|field| game.ash(field))
}

#[test]
fn a_refund_in_either_form_leaves_a_player_as_before_the_purchase() {
    for form in FORMS {
        for item in [
            "third_slot",
            "trait_boost",
            "cooldown_pass",
            "chunk_reveal_token",
            "relic_coin",
        ] {
            let mut game = rich(Game::working(&["miner"]));
            let before = goods(&game);
            let bought = game.buy(item);
            let refund = game
                .wait(60)
                .world("reversal.ordered", form(&bought.0).unwrap());
            assert_eq!(refund.data("item.revoked")["item"], item);
            assert_eq!(goods(&game), before, "{item}");
            assert!(matches!(
                game.ash("balances")["relic_coin"].as_str(),
                None | Some("0")
            ));
        }
    }
}

#[test]
fn a_slot_goes_with_the_profession_in_it_and_can_be_bought_again() {
    let mut game = rich(Game::working(&["archaeologist", "farmer"]));
    let bought = game.buy("third_slot");
    let mut game = game.hiring("ash", &["miner"]);
    let refund = reverse(&mut game, &bought);
    assert_eq!(refund.data("slot.emptied")["profession"], "miner");
    assert_eq!(game.act(GOLD).paid_or_skipped(), "no_profession");
    assert!(game.buy("third_slot").has("item.purchased"));
}

#[test]
fn a_timer_loses_only_the_time_that_the_refunded_purchase_has_left() {
    let mut game = rich(Game::working(&["miner"]));
    let first = game.buy_booster(5);
    let second = game.buy_booster(5);
    let refund = reverse(game.wait(600), &first);
    assert_eq!(refund.data("item.revoked")["until"], "2026-01-05T11:10:00Z");
    assert_ne!(game.act(GOLD).factor(14), "1");
    reverse(game.wait(60), &second);
    assert_eq!(game.act(GOLD).factor(14), "1");
}

#[test]
fn a_refund_of_what_is_used_up_returns_its_price_and_takes_nothing_else() {
    let mut game = rich(Game::working(&["miner"]));
    let spent = game.buy_booster(1);
    let net = game.act(GOLD).receipt()["net"].clone();
    let running = game.wait(7200).buy_booster(1);
    let timers = game.ash("timers");
    assert_eq!(
        reverse(&mut game, &spent).types(),
        ["reversal.applied", "coins.recovered"]
    );
    assert_eq!(game.ash("timers"), timers);
    reverse(&mut game, &running);
    assert_eq!(
        game.balance("ash"),
        format!("2000{}", net.as_str().unwrap())
    );
}

#[test]
fn a_refund_of_a_used_token_leaves_one_that_was_bought_since() {
    let mut game = rich(Game::new());
    let used = game.buy("chunk_reveal_token");
    game.send(
        "ash",
        "chunks.revealed",
        json!({ "pos": { "x": 0, "z": 0 } }),
    );
    game.buy("chunk_reveal_token");
    assert!(!reverse(&mut game, &used).has("item.revoked"));
    assert_eq!(game.ash("reveal_tokens"), 1);
}

#[test]
fn the_game_is_told_which_order_of_a_hook_to_undo_even_a_free_one() {
    let mut game = Game::with("[shop.hat]\neffect = 'hook'\nprice = 0");
    let bought = game.buy("hat");
    assert_eq!(
        reverse(&mut game, &bought).data("item.revoked"),
        json!({ "item": "hat", "effect": "hook", "order": bought.0[0]["cause"] })
    );
    assert_eq!(reverse(&mut game, &bought).types(), ["request.refused"]);
}

#[test]
fn a_currency_that_was_bought_and_is_gone_becomes_a_debt_until_its_sale_is_reversed() {
    let mut game = Game::new();
    let bought = game.grant("ash", 500).buy("relic_coin");
    let sold = game.buy("sell_relic_coin");
    let standing = |game: &Game| json!([game.ash("balances"), game.ash("debts")]);
    reverse(&mut game, &bought);
    assert_eq!(
        standing(&game),
        json!([{ "coin": "750", "relic_coin": "0" }, { "coin": "0", "relic_coin": "1" }])
    );
    reverse(&mut game, &sold);
    assert_eq!(
        standing(&game),
        json!([{ "coin": "500", "relic_coin": "0" }, { "coin": "0", "relic_coin": "0" }])
    );
}

#[test]
fn a_refunded_charter_closes_the_company_and_its_employees_keep_their_wages() {
    let mut game = Game::new().hiring("bo", &["miner"]);
    let founding = json!({ "company": "deep", "charter": "miner" });
    let founded = game
        .grant("ash", 5000)
        .send("ash", "company.founded", founding.clone());
    game.send("bo", "company.joined", json!({ "company": "deep" }));
    game.send("bo", "shift.started", json!({}));
    let paid = game.act_as("bo", GOLD, json!({}));
    let refund = reverse(&mut game, &founded);
    assert_eq!(refund.of_type("employment.ended").len(), 2);
    assert_eq!([game.balance("ash"), game.balance("bo")], ["5000", "25"]);
    game.send("ash", "company.founded", founding)
        .data("company.opened");
    reverse(&mut game, &paid);
    assert_eq!(game.balance("bo"), "0");
}

#[test]
fn a_refund_goes_to_the_wallet_that_is_shared_by_then() {
    let mut game = Game::new();
    let spend = json!({ "amount": 30, "reason": "hat" });
    let spent = game.grant("ash", 30).send("ash", "coins.spent", spend);
    game.publish("payout.shared_wallet = 'farm'");
    reverse(&mut game, &spent);
    assert_eq!(game.balance("farm"), "30");
}

#[test]
fn midnight_pays_companies_in_the_order_of_their_founding_though_one_has_closed() {
    let mut game = Game::new();
    let founded = ["d", "c", "a", "b"].map(|name| {
        game.grant(name, 5000);
        game.send(
            name,
            "profession.selected",
            json!({ "profession": "miner" }),
        );
        game.send(name, "shift.started", json!({}));
        game.send(
            name,
            "company.founded",
            json!({ "company": name, "charter": "miner" }),
        )
    });
    for name in ["b", "a", "c", "d"] {
        game.act_as(name, GOLD, json!({}));
    }
    reverse(&mut game, &founded[0]);
    assert_eq!(
        game.night().each("payslip.issued", "company"),
        ["c", "a", "b"]
    );
    assert!(!game.night().has("payslip.issued"));
}
