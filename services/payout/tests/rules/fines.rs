//! An entry whose pay is below zero.

use serde_json::json;
use tollgate_testkit::Game;

const FINE: &str = "
    actions.'place.ore'.profession = 'miner'
    actions.'place.ore'.pay = -5
    professions.miner.pay_factor = 2
    payout.tax.rate = 0.5
    payout.bonuses.all.coins = 3
";

fn miner(more: &str, coins: u64) -> Game {
    let mut game = Game::with(&format!("{FINE}{more}")).hiring("ash", &["miner"]);
    game.grant("ash", coins);
    game
}

#[test]
fn it_has_no_multiplier_and_takes_up_to_what_the_wallet_has() {
    let mut game = miner("", 17);
    game.grant_xp("miner", 150_000);
    let receipt = game
        .act_with("place.ore", json!({ "night": true, "count": 3 }))
        .receipt();
    assert_eq!(
        json!([
            receipt["base"],
            receipt["multiplier"],
            receipt["gross"],
            receipt["tax"],
            receipt["net"],
            receipt["bonuses"]
        ]),
        json!(["-5", "1", "-15", "0", "-15", null])
    );
    assert_eq!(
        [game.act("place.ore").gross(), game.act("place.ore").gross()],
        ["-2", "0"]
    );
    assert_eq!([game.ash("balance"), game.ash("debt")], ["0", "0"]);
}

#[test]
fn idling_does_not_avoid_it_and_earns_none_of_its_xp() {
    let mut game = miner("actions.'place.ore'.xp = 2", 100);
    let mut fine = |idle_s| {
        let receipt = game
            .act_with("place.ore", json!({ "idle_s": idle_s }))
            .receipt();
        json!([receipt["net"], receipt["xp"]])
    };
    assert_eq!(
        [fine(0), fine(9999)],
        [json!(["-5", "2"]), json!(["-5", "0"])]
    );
}

#[test]
fn it_builds_no_chain_and_makes_no_room_under_a_cap() {
    let mut game = miner("payout.caps.daily = 70", 100);
    assert_eq!(game.act("mine.iron_ore").gross(), "60");
    game.wait(20).act("place.ore");
    let next = game.act("mine.iron_ore");
    assert_eq!([next.factor(11), next.gross()], ["1", "10"]);
    assert_eq!(game.job("miner")["trait_points"], 2);
}

#[test]
fn a_slotted_profession_that_pays_for_it_comes_first() {
    let mut game = miner(
        "actions.'place.*' = { profession = 'builder', pay = 0, xp = 1 }",
        0,
    )
    .hiring("ash", &["builder"]);
    assert_eq!(game.act("place.ore").receipt()["profession"], "builder");
    assert_eq!(
        game.act_as("bo", "place.ore", json!({})).paid_or_skipped(),
        "no_profession"
    );
}

#[test]
fn it_comes_from_a_shared_wallet_and_never_from_a_frozen_one() {
    let mut game = miner("payout.shared_wallet = 'farm'", 20);
    assert_eq!(game.act("place.ore").gross(), "-5");
    assert_eq!(game.balance("farm"), "15");
    game.send("ash", "player.frozen", json!({}));
    assert_eq!(game.act("place.ore").gross(), "0");
}

#[test]
fn reversing_it_gives_back_what_was_taken() {
    for more in ["", "payout.shared_wallet = 'farm'"] {
        let mut game = miner(more, 3);
        let id = game.act("place.ore").0[0]["cause"].clone();
        assert_eq!(game.ash("balance"), "0");
        game.world(
            "reversal.ordered",
            json!({ "event": id, "reason": "appeal" }),
        );
        assert_eq!(game.ash("balance"), "3");
    }
}

#[test]
fn an_entry_that_earns_nothing_waives_no_fine_and_raises_no_later_pay() {
    let mut game = miner(
        "actions.'place.*' = { profession = 'builder', pay = 0 }",
        100,
    )
    .hiring("ash", &["builder"]);
    assert_eq!(game.act("place.ore").gross(), "-5");
    for action in ["place.torch", "place.dirt", "place.sand"] {
        assert_eq!(game.wait(1).act(action).gross(), "0");
    }
    assert_eq!(game.wait(1).act("mine.stone").factor(11), "1");
    assert_eq!(game.job("builder")["trait_points"], 0);
}
