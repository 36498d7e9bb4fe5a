use tollgate_payout::view::Topic;
use tollgate_testkit::overlay;

use super::*;

const KIT: &str = "shop.kit = { effect = 'goods', price = 50, items = { ore = 2, sword = 1 }, stock = 3, daily_limit = 2 }";

fn listed(game: &Game, name: &str, item: &str) -> Value {
    let topic = Topic::Shop {
        player: Some(id(name)),
        real_time: game.now,
        page: 1,
    };
    let entries = game.read(topic).unwrap()["entries"]
        .as_array()
        .unwrap()
        .clone();
    entries
        .into_iter()
        .find(|entry| entry["item"] == item)
        .unwrap_or_default()
}

#[test]
fn it_buys_and_sells_at_the_books_prices() {
    let mut game = traders("segments.vip.prices.ore = 8");
    game.send("ash", "shop.ordered", json!({ "item": "ore", "count": 5 }));
    assert_has(&game, "ash", "950", 25);
    assert_eq!(
        game.refusal("sale.requested", json!({ "item": "ore", "count": 26 })),
        "insufficient_items"
    );
    game.send(
        "ash",
        "sale.requested",
        json!({ "item": "ore", "count": 25 }),
    );
    assert_has(&game, "ash", "1050", 0);
    assert_eq!(
        game.refusal("shop.ordered", json!({ "item": "wood" })),
        "not_for_sale"
    );
    assert_eq!(
        game.refusal("sale.requested", json!({ "item": "wood" })),
        "not_for_sale"
    );
    assert_eq!(
        game.refusal("shop.ordered", json!({ "item": "ore", "count": 106 })),
        "insufficient_funds"
    );

    game.send("bo", "segment.joined", json!({ "segment": "vip" }));
    assert_eq!(
        [
            &listed(&game, "ash", "ore")["price"],
            &listed(&game, "bo", "ore")["price"]
        ],
        ["10", "8"]
    );
    assert_eq!(listed(&game, "ash", "badge")["price"], Value::Null);
    assert_eq!(listed(&game, "ash", "wood"), Value::Null);
    game.send("bo", "player.frozen", json!({}));
    assert_eq!(
        game.refusal_of("bo", "sale.requested", json!({ "item": "ore" })),
        "wallet_frozen"
    );
}

#[test]
fn a_bundle_keeps_to_its_stock_and_to_each_players_limit() {
    let mut game = traders(KIT);
    let kits = |count: u32| json!({ "item": "kit", "count": count });
    assert_eq!(game.refusal("shop.ordered", kits(3)), "over_purchase_limit");
    let bought = game.send("ash", "shop.ordered", kits(2));
    assert_eq!(game.ash("items"), json!({ "ore": 24, "sword": 2 }));
    assert_eq!(
        game.refusal_of("bo", "shop.ordered", kits(2)),
        "out_of_stock"
    );
    let left =
        |game: &Game| ["stock", "may_buy"].map(|key| listed(game, "ash", "kit")[key].clone());
    assert_eq!(left(&game), [1, 0]);
    game.night();
    assert_eq!(left(&game), [1, 2]);
    crate::reversals::reverse(&mut game, &bought);
    assert_eq!(left(&game), [3, 2]);
    assert_eq!(game.ash("items"), json!({ "ore": 20 }));
}

#[test]
fn a_book_whose_goods_cannot_work_is_refused() {
    let mut game = traders("");
    for (book, saying) in [
        (
            "items.ore.sell = 11",
            "items.ore.buy: it can be bought for 10 and sold back for 11",
        ),
        (
            "segments.vip.prices.ore = 3",
            "bought for 3 and sold back for 4",
        ),
        (
            "shop.kit = { effect = 'goods', price = 7, items.ore = 2 }",
            "sold back for 8",
        ),
        (
            "shop.kit = { effect = 'goods', price = 7, items.oar = 2 }",
            "no item `oar`",
        ),
        (
            "shop.kit = { effect = 'goods', price = 7 }",
            "needs `items`",
        ),
        (
            "shop.ore = { effect = 'hook', price = 7 }",
            "could mean either",
        ),
        ("items.stone.unique = true", "cannot be unique"),
        ("items.wood.stock = 5", "needs a `buy`"),
        ("market.fee = 2", "market.fee"),
        ("market.max_open_orders = 1001", "market.max_open_orders"),
    ] {
        let message = game
            .submit(json!({ "type": "rules.published", "data": { "rules": overlay(book) } }))
            .unwrap_err();
        assert!(message.contains(saying), "{message}");
    }
}
