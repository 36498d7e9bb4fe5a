//! Buying several at once, and selling.

use serde_json::json;
use tollgate_testkit::{Caused, Game};

fn rich() -> Game {
    let mut game = Game::with(
        "shop.hat = { effect = 'hook', price = 3 }\nitems.gem = { sell = 2.5, held_by = 'game' }",
    );
    game.grant("ash", 1_000_000_000_000);
    game
}

fn buy(game: &mut Game, item: &str, count: u32) -> Caused {
    game.send(
        "ash",
        "shop.ordered",
        json!({ "item": item, "count": count }),
    )
}

fn refund(game: &mut Game, bought: &Caused) -> Caused {
    game.world(
        "reversal.ordered",
        json!({ "event": bought.0[0]["cause"], "reason": "test" }),
    )
}

#[test]
fn a_count_multiplies_the_price_and_what_is_bought() {
    let mut game = rich();
    let boosters = game.send(
        "ash",
        "shop.ordered",
        json!({ "item": "booster", "level": 2, "count": 3 }),
    );
    let bought = boosters.data("item.purchased");
    assert_eq!(
        json!([bought["count"], bought["price"], bought["until"]]),
        json!([3, "6948", "2026-01-05T13:00:00Z"])
    );
    assert_eq!(
        buy(&mut game, "relic_coin", 7).each("coins.moved", "amount"),
        ["3500", "7"]
    );
    buy(&mut game, "chunk_reveal_token", 1_000_000);
    assert_eq!(game.ash("reveal_tokens"), 1_000_000);
}

#[test]
fn too_many_of_a_slot_or_a_timer_are_refused() {
    let mut game = rich();
    game.publish("shop.trait_boost.duration_s = 1000000000");
    assert_eq!(
        game.refusal("shop.ordered", json!({ "item": "third_slot", "count": 2 })),
        "invalid_count"
    );
    assert_eq!(
        game.refusal(
            "shop.ordered",
            json!({ "item": "trait_boost", "count": 1_000_000 })
        ),
        "timer_full"
    );
}

#[test]
fn a_refund_says_how_many_it_takes_away() {
    let mut game = rich();
    let hats = buy(&mut game, "hat", 4);
    let tokens = buy(&mut game, "chunk_reveal_token", 3);
    buy(&mut game, "chunk_reveal_token", 5);
    game.send(
        "ash",
        "chunks.revealed",
        json!({ "pos": { "x": 0, "z": 0 } }),
    );
    assert_eq!(refund(&mut game, &hats).data("item.revoked")["count"], 4);
    assert_eq!(refund(&mut game, &tokens).data("item.revoked")["count"], 2);
    assert_eq!(game.ash("reveal_tokens"), 5);
}

#[test]
fn a_sale_pays_the_books_price_and_can_be_reversed() {
    let mut game = rich();
    let sold = game.send(
        "bo",
        "sale.requested",
        json!({ "item": "gem", "count": 64 }),
    );
    assert_eq!(
        sold.data("item.sold"),
        json!({ "item": "gem", "count": 64, "price": "160", "currency": "coin" })
    );
    assert_eq!(game.balance("bo"), "160");
    refund(&mut game, &sold);
    assert_eq!(game.balance("bo"), "0");
    assert_eq!(
        game.refusal("sale.requested", json!({ "item": "hat" })),
        "unknown_item"
    );
}
