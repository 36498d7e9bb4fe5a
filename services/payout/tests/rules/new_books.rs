//! A book published on a running world, and what becomes of players who hold what it removes.

use serde_json::{Value, json};
use tollgate_testkit::{Game, overlay};

const IRON: &str = "mine.iron_ore";
const NO_TRADER: &str =
    "remove = ['professions.trader', 'actions.trade.barter', 'actions.trade.villager',
                                   'actions.trade.wanderer', 'actions.trade.contract']";

#[test]
fn a_book_governs_the_events_after_it_in_the_log_whatever_their_time() {
    let mut game = Game::working(&["miner"]);
    let paid = |game: &mut Game| {
        let receipt = game.act(IRON).receipt();
        json!([receipt["net"], receipt["rules_version"]])
    };
    assert_eq!(paid(&mut game), json!(["10", 1]));
    game.wait(100).publish("tiers.common = 20");
    assert_eq!(paid(game.wait(-50)), json!(["20", 2]));
    game.publish("payout.tax.rate = 0.5");
    assert_eq!(
        paid(&mut game),
        json!(["10", 3]),
        "each overlay lies on the book before it"
    );
}

#[test]
fn a_book_that_cannot_work_is_rejected_whole() {
    let mut game = Game::working(&["miner"]);
    let data = json!({ "rules": overlay("tiers.common = 20\npayout.tax.rat = 0.1") });
    let rejection = game
        .submit(json!({ "type": "rules.published", "data": data }))
        .unwrap_err();
    assert_eq!(
        rejection,
        "invalid_rules: payout.tax.rat: unknown key; did you mean `rate`?"
    );
    assert_eq!(game.act(IRON).gross(), "10");
}

#[test]
fn a_higher_ladder_takes_no_rank_away_and_a_lower_one_promotes_at_once() {
    let mut game = Game::working(&["miner"]);
    game.grant_xp("miner", 5000);
    game.publish("ranks.journeyman.xp = 9000");
    assert_eq!(game.act(IRON).factor(12), "1.25");
    let promoted = game.publish("ranks.journeyman.xp = 100\nranks.expert.xp = 200");
    assert_eq!(promoted.each("rank.reached", "rank"), ["expert"]);
    assert_eq!(game.act(IRON).factor(12), "1.5");
}

#[test]
fn a_removed_rank_is_kept_until_one_that_pays_as_much_is_reached() {
    let mut game = Game::working(&["miner"]);
    game.grant_xp("miner", 20_000);
    assert_eq!(
        game.publish("remove = ['ranks.expert']").0,
        [] as [Value; 0]
    );
    assert_eq!(
        [&game.act(IRON).factor(12), &game.job("miner")["rank"]],
        ["1.5", "expert"]
    );
    assert_eq!(
        game.grant_xp("miner", 40_000).each("rank.reached", "rank"),
        ["master"]
    );
}

#[test]
fn the_lowest_rank_is_a_rank_reached_like_any_other() {
    for book in [
        "ranks.novice = { xp = 0, factor = 0.5 }\nranks.apprentice.xp = 100",
        "remove = ['ranks.apprentice']\nranks.novice = { xp = 0, factor = 0.5 }",
    ] {
        let mut game = Game::working(&["miner"]);
        assert_eq!(game.publish(book).each("rank.kept", "rank"), ["apprentice"]);
        assert_eq!(
            [&game.act(IRON).gross(), &game.job("miner")["rank"]],
            ["10", "apprentice"]
        );
        assert_eq!(
            game.hiring("bo", &["miner"])
                .act_as("bo", IRON, json!({}))
                .gross(),
            "5"
        );
    }
}

#[test]
fn a_removed_profession_frees_its_slot_and_keeps_its_xp_and_its_wages() {
    let mut game = Game::working(&["trader", "miner"]);
    game.master("trader", "smuggler").grant("ash", 5000);
    game.send(
        "ash",
        "company.founded",
        json!({ "company": "fair", "charter": "trader" }),
    );
    game.send("ash", "shift.started", json!({}));
    game.act("trade.villager");

    assert_eq!(
        game.publish(NO_TRADER).each("slot.emptied", "profession"),
        ["trader"]
    );
    assert_eq!(
        game.act("trade.villager").paid_or_skipped(),
        "unknown_action"
    );
    assert_eq!(
        [&game.job("trader")["xp"], &game.job("trader")["rank"]],
        ["60010", "master"]
    );
    game.advance_to("2026-01-06T00:00:00Z");
    assert_eq!(game.balance("ash"), "23");

    game.publish("professions.trader.masteries.smuggler.income = 2\nactions.haggle = { profession = 'trader', tier = 'common' }");
    let receipt = game.hiring("ash", &["trader"]).act("haggle").receipt();
    assert_eq!(
        receipt["gross"], "40",
        "the rank and the mastery come back with it"
    );
}

#[test]
fn a_removed_mastery_can_be_chosen_anew() {
    let mut game = Game::working(&["trader"]);
    game.master("trader", "smuggler")
        .publish("remove = ['professions.trader.masteries.smuggler']");
    assert_eq!(game.act("trade.villager").factor(13), "1");
    assert_eq!(
        game.job("trader")["masteries_on_offer"],
        json!(["merchant_prince"])
    );
}

#[test]
fn what_was_bought_outlasts_its_item() {
    let mut game = Game::working(&["miner", "chef"]);
    game.grant("ash", 160_000).buy_booster(2);
    game.buy("third_slot");
    game.buy("chunk_reveal_token");
    game.publish("remove = ['shop']");
    assert_eq!(
        game.refusal("shop.ordered", json!({ "item": "booster", "level": 2 })),
        "unknown_item"
    );
    assert_eq!(game.act(IRON).factor(14), "2");
    assert!(
        game.send(
            "ash",
            "chunks.revealed",
            json!({ "pos": { "x": 0, "z": 0 } })
        )
        .has("zones.revealed")
    );
    assert_eq!(
        game.hiring("ash", &["fisher"]).state("ash")["slots"][2]["profession"],
        "fisher"
    );
}

#[test]
fn a_removed_currency_can_be_spent_and_no_more_is_made() {
    let mut game = Game::with("currencies.gem = {}");
    let gems = |amount| json!({ "amount": amount, "reason": "test", "currency": "gem" });
    game.send("ash", "coins.granted", gems(5));
    game.publish("remove = ['currencies.gem']");
    assert_eq!(game.refusal("coins.granted", gems(1)), "unknown_currency");
    game.send("ash", "coins.spent", gems(2));
    assert_eq!(game.state("ash")["balances"]["gem"], "3");
}

#[test]
fn wages_are_paid_in_the_currency_that_they_were_earned_in() {
    let mut game = Game::working(&["miner"]);
    game.grant("ash", 5000).send(
        "ash",
        "company.founded",
        json!({ "company": "deep", "charter": "miner" }),
    );
    game.send("ash", "shift.started", json!({}));
    game.act(IRON);
    game.publish("payout.currency = 'relic_coin'\ntiers.common = 3");
    game.act(IRON);
    game.advance_to("2026-01-06T00:00:00Z");
    assert_eq!(
        game.state("ash")["balances"],
        json!({ "relic_coin": "3", "coin": "10" })
    );
}

#[test]
fn fewer_free_slots_turn_nobody_out() {
    let mut game = Game::working(&["miner", "fisher"]);
    game.publish("payout.slots.free = 1");
    assert_eq!(game.act("fish.cod").paid_or_skipped(), "paid");
    game.send(
        "ash",
        "profession.dropped",
        json!({ "profession": "miner" }),
    );
    assert_eq!(
        game.refusal("profession.selected", json!({ "profession": "miner" })),
        "no_free_slot"
    );
}

#[test]
fn a_book_can_start_from_nothing() {
    let mut game = Game::with("remove = ['actions', 'professions', 'tiers', 'ranks', 'shop']");
    assert_eq!(game.act(IRON).paid_or_skipped(), "unknown_action");
    game.publish(
        "tiers.odd = 7\nprofessions.busker = {}\nactions.sing = { profession = 'busker', tier = 'odd' }",
    );
    assert_eq!(game.hiring("ash", &["busker"]).act("sing").gross(), "7");
}
