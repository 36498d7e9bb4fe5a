//! Prices, timers and the second currency.

use serde_json::json;
use tollgate_testkit::{Game, HOUR};

const IRON: &str = "mine.iron_ore";

fn rich_miner() -> Game {
    let mut game = Game::working(&["miner"]);
    game.grant("ash", 1_000_000);
    game
}

#[test]
fn exactly_the_price_is_enough() {
    for (item, price) in [
        ("third_slot", 150_000),
        ("cooldown_pass", 3000),
        ("trait_boost", 7500),
        ("chunk_reveal_token", 1500),
    ] {
        let mut game = Game::new();
        assert_eq!(
            game.grant("ash", price - 1)
                .refusal("shop.ordered", json!({ "item": item })),
            "insufficient_funds"
        );
        assert_eq!(
            game.grant("ash", 1).buy(item).data("item.purchased")["price"],
            price.to_string()
        );
        assert_eq!(game.balance("ash"), "0");
    }
}

#[test]
fn at_6000_coins_an_hour_booster_levels_1_to_5_repay_and_level_10_costs_193_percent() {
    for level in 1..=10_u32 {
        let mut game = rich_miner();
        let price: u32 = game.buy_booster(level).data("item.purchased")["price"]
            .as_str()
            .unwrap()
            .parse()
            .unwrap();
        assert_eq!(price, 579 * level * level);
        let boosted: u32 = game.act(IRON).gross().as_str().unwrap().parse().unwrap();
        let returned = (boosted - 10) * 600;
        assert_eq!(returned, 3000 * level);
        assert_eq!(returned >= price, level <= 5);
        assert!(level < 10 || price * 100 == returned * 193);
    }
}

#[test]
fn a_booster_lasts_an_hour_and_buying_it_again_adds_one() {
    let mut game = rich_miner();
    game.buy_booster(2);
    let other_level = json!({ "item": "booster", "level": 3 });
    assert_eq!(
        game.wait(600).refusal("shop.ordered", other_level),
        "booster_active"
    );
    assert_eq!(
        game.buy_booster(2).data("item.purchased")["until"],
        "2026-01-05T12:00:00Z"
    );
    assert_eq!(game.wait(2 * HOUR - 601).act(IRON).factor(14), "2");
    assert_eq!(game.wait(1).act(IRON).factor(14), "1");
    assert_eq!(
        game.buy_booster(3).data("item.purchased")["until"],
        "2026-01-05T13:00:00Z"
    );
}

#[test]
fn an_order_that_makes_no_sense_is_refused() {
    let mut game = rich_miner();
    for (order, reason) in [
        (json!({ "item": "boster" }), "unknown_item"),
        (json!({ "item": "booster" }), "invalid_level"),
        (json!({ "item": "booster", "level": 0 }), "invalid_level"),
        (json!({ "item": "booster", "level": 11 }), "invalid_level"),
        (
            json!({ "item": "trait_boost", "level": 2 }),
            "invalid_level",
        ),
    ] {
        assert_eq!(game.refusal("shop.ordered", order), reason);
    }
}

#[test]
fn a_trait_boost_doubles_the_points_for_an_hour_and_each_receipt_says_so() {
    let mut game = rich_miner();
    game.buy("trait_boost");
    let gain = |game: &mut Game| {
        ["trait_gain", "trait_boost"].map(|key| game.act(IRON).receipt()[key].clone())
    };
    assert_eq!(gain(game.wait(HOUR - 1)), [json!(2), json!(true)]);
    assert_eq!(gain(game.wait(1)), [json!(1), json!(null)]);
    assert_eq!(game.job("miner")["trait_points"], 6);
}

#[test]
fn relic_coins_can_be_bought_sold_spent_and_given() {
    let mut game = Game::new();
    game.grant("bo", 1).grant("ash", 1500);
    (0..3).for_each(|_| drop(game.buy("relic_coin")));
    assert_eq!(
        game.state("ash")["balances"],
        json!({ "coin": "0", "relic_coin": "3" })
    );
    game.buy("sell_relic_coin");
    game.send(
        "ash",
        "coins.spent",
        json!({ "amount": 1, "reason": "shrine", "currency": "relic_coin" }),
    );
    game.send(
        "ash",
        "coins.transferred",
        json!({ "to": "bo", "amount": 1, "currency": "relic_coin" }),
    );
    assert_eq!(
        game.state("ash")["balances"],
        json!({ "coin": "250", "relic_coin": "0" })
    );
    assert_eq!(
        game.state("bo")["balances"],
        json!({ "coin": "1", "relic_coin": "1" })
    );
    assert_eq!(
        game.refusal("shop.ordered", json!({ "item": "sell_relic_coin" })),
        "insufficient_funds"
    );
}
