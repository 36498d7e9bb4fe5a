//! Undoing a reversal gives again what the event gave.

use serde_json::{Value, json};
use tollgate_testkit::{Caused, Game};

use crate::reversals::{FORMS, by_own_id, reversal_of, reverse};

const GOLD: &str = "mine.gold_ore";

pub(crate) fn undo(game: &mut Game, caused: &Caused) -> Caused {
    game.world("reversal.undone", by_own_id(&caused.0).unwrap())
}

fn standing(game: &Game) -> [Value; 4] {
    [
        game.balance("ash"),
        game.ash("debt"),
        game.job("miner"),
        game.ash("skills"),
    ]
}

#[test]
fn a_payout_comes_back_with_its_xp_and_its_rank_as_often_as_it_is_reversed() {
    for form in FORMS {
        let mut game = Game::with("payout.tax.rate = 0.2").hiring("ash", &["miner"]);
        game.grant_xp("miner", 4995);
        let paid = game.act_with(GOLD, json!({ "tool": "pickaxe" }));
        assert!(paid.has("effort.spent") && paid.has("rank.reached"));
        let before = standing(&game);
        let order = form(&paid.0).unwrap();
        for _ in 0..2 {
            let refused = game.world("reversal.undone", order.clone());
            assert_eq!(refused.types(), ["request.refused"]);
            assert_eq!(refused.data("request.refused")["reason"], "not_reversed");
            game.world("reversal.ordered", order.clone());
            assert_eq!(game.balance("ash"), "0");
            game.world("reversal.undone", order.clone());
            assert_eq!(standing(&game), before);
        }
    }
}

#[test]
fn the_debt_that_a_reversal_left_goes_and_what_was_repaid_of_it_comes_back() {
    let mut game = Game::new();
    let granted = game.send(
        "ash",
        "coins.granted",
        json!({ "amount": 100, "reason": "quest" }),
    );
    game.send(
        "ash",
        "coins.spent",
        json!({ "amount": 70, "reason": "hat" }),
    );
    reverse(&mut game, &granted);
    game.grant("ash", 25);
    assert_eq!([game.balance("ash"), game.ash("debt")], ["0", "45"]);
    undo(&mut game, &granted);
    assert_eq!([game.balance("ash"), game.ash("debt")], ["55", "0"]);
}

#[test]
fn a_refunded_spend_is_charged_again_as_a_debt_if_need_be() {
    let mut game = Game::new();
    game.grant("ash", 100);
    let spend = json!({ "amount": 70, "reason": "hat" });
    let spent = game.send("ash", "coins.spent", spend.clone());
    reverse(&mut game, &spent);
    game.send("ash", "coins.spent", spend);
    undo(&mut game, &spent);
    assert_eq!([game.balance("ash"), game.ash("debt")], ["0", "40"]);
}

#[test]
fn wages_and_shared_coins_come_back_to_the_wallet_that_is_spent_from() {
    let mut game = Game::with("payout.shared_wallet = 'farm'").hiring("ash", &["miner"]);
    let paid = game.act(GOLD);
    reverse(&mut game, &paid);
    undo(&mut game, &paid);
    assert_eq!(game.balance("ash"), paid.gross());

    let mut game = Game::working(&["miner"]);
    game.grant("ash", 1_000_000);
    let company = json!({ "company": "pit", "charter": "miner" });
    assert!(
        game.send("ash", "company.founded", company)
            .has("company.opened")
    );
    game.send("ash", "company.joined", json!({ "company": "pit" }));
    game.send("ash", "shift.started", json!({}));
    let held: u64 = game.balance("ash").as_str().unwrap().parse().unwrap();
    let paid = game.act(GOLD);
    assert_eq!([&paid.receipt()["company"], &paid.gross()], ["pit", "25"]);
    reverse(&mut game, &paid);
    undo(&mut game, &paid);
    game.night();
    assert_eq!(game.balance("ash"), (held + 25).to_string());
}

#[test]
fn a_purchase_stays_refunded() {
    let mut game = Game::new();
    let bought = game.grant("ash", 1_000_000).buy_booster(1);
    reverse(&mut game, &bought);
    let order = json!({ "type": "reversal.undone", "data": by_own_id(&bought.0) });
    assert!(
        game.submit(order)
            .unwrap_err()
            .contains("a purchase stays refunded")
    );
}

#[test]
fn what_edition_1_reversed_stays_reversed() {
    let mut game = Game::on_edition_1("").hiring("ash", &["miner"]);
    let paid = game.act_with(GOLD, json!({ "tool": "pickaxe" }));
    game.world("reversal.ordered", reversal_of(&paid.0).unwrap());
    let before = standing(game.begin_edition_2());
    assert_eq!(undo(&mut game, &paid).types(), ["request.refused"]);
    assert_eq!(standing(&game), before);
}
