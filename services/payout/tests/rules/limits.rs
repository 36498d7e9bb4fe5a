//! The optional limits against abuse: on changing jobs, and on transfers.

use serde_json::{Value, json};
use tollgate_testkit::{Game, HOUR};

fn with_friend(rules: &str) -> Game {
    let mut game = Game::with(rules);
    game.grant("ash", 1000).grant("bo", 0);
    game
}

fn to_bo(amount: u64) -> Value {
    json!({ "to": "bo", "amount": amount })
}

#[test]
fn one_job_can_be_dropped_in_each_cooldown_and_a_free_slot_filled_at_once() {
    let mut game =
        Game::with("payout.slots.change_cooldown_s = 3600").hiring("ash", &["miner", "chef"]);
    let job = |profession| json!({ "profession": profession });
    game.send("ash", "profession.dropped", job("miner"))
        .data("slot.emptied");
    let mut game = game.hiring("ash", &["fisher"]);
    assert_eq!(game.ash("job_change_at"), "2026-01-05T11:00:00Z");
    assert_eq!(
        game.at(HOUR - 1).refusal("profession.dropped", job("chef")),
        "on_cooldown"
    );
    game.at(HOUR)
        .send("ash", "profession.dropped", job("fisher"))
        .data("slot.emptied");
}

#[test]
fn the_sender_pays_the_fee_on_top_and_a_reversal_returns_both() {
    let mut game = with_friend("payout.transfers.fee = 0.025");
    assert_eq!(
        game.refusal("coins.transferred", to_bo(976)),
        "insufficient_funds"
    );
    let sent = game.send("ash", "coins.transferred", to_bo(100));
    assert_eq!(sent.each("coins.moved", "to")[1]["owner"], "fee:transfer");
    assert_eq!([game.balance("ash"), game.balance("bo")], ["897.5", "100"]);
    game.world(
        "reversal.ordered",
        json!({ "event": sent.0[0]["cause"], "reason": "test" }),
    );
    assert_eq!([game.balance("ash"), game.balance("bo")], ["1000", "0"]);
}

#[test]
fn a_daily_limit_counts_what_was_sent_on_that_day_without_fees() {
    let mut game = with_friend("payout.transfers = { fee = 0.1, daily_limit.coin = 100 }");
    game.send("ash", "coins.transferred", to_bo(60));
    assert_eq!(
        game.refusal("coins.transferred", to_bo(41)),
        "over_transfer_limit"
    );
    game.send("ash", "coins.transferred", to_bo(40));
    game.advance_to("2026-01-06T00:00:00Z");
    game.send("ash", "coins.transferred", to_bo(100));
    assert_eq!(game.balance("bo"), "200");
    assert_eq!(
        game.at(5).refusal("coins.transferred", to_bo(1)),
        "over_transfer_limit"
    );
}

#[test]
fn a_new_account_can_receive_and_not_send_and_an_imported_one_is_old() {
    let mut game = with_friend("payout.transfers.min_age_s = 3600");
    let early = game
        .at(HOUR - 1)
        .send("ash", "coins.transferred", to_bo(1))
        .data("request.refused");
    assert_eq!(
        [&early["reason"], &early["ready_at"]],
        ["account_too_new", "2026-01-05T11:00:00Z"]
    );
    game.send("cy", "player.imported", json!({ "balance": 5 }));
    game.send("cy", "coins.transferred", to_bo(5));
    game.at(HOUR).send("ash", "coins.transferred", to_bo(1));
    assert_eq!(game.balance("bo"), "6");
}
