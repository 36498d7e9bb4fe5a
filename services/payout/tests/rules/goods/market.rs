use tollgate_payout::view::Topic;

use super::*;

const PLACE: &str = "order.placed";

fn depth(game: &Game) -> Value {
    game.read(Topic::Depth {
        item: id("ore"),
        currency: None,
    })
    .unwrap()
}

fn timed(game: &mut Game, name: &str, order: Value, duration_s: u32) -> Caused {
    game.send(
        name,
        PLACE,
        merged(order, json!({ "duration_s": duration_s })),
    )
}

#[test]
fn an_order_fills_by_price_and_then_time_at_each_resting_price() {
    let mut game = traders("market.fee = 0.05");
    place(&mut game, "bo", "sell", 4, 12);
    place(&mut game, "cy", "sell", 3, 10);
    place(&mut game, "bo", "sell", 2, 10);
    place(&mut game, "cy", "sell", 5, 16);
    let bought = place(&mut game, "ash", "buy", 11, 15);
    assert_eq!(bought.each("trade.made", "seller"), ["cy", "bo", "bo"]);
    assert_eq!(bought.each("trade.made", "price"), ["10", "10", "12"]);
    assert_eq!(bought.each("trade.made", "fee"), ["1.5", "1", "2.4"]);
    assert_has(&game, "ash", "872", 29);
    assert_has(&game, "bo", "1064.6", 14);
    assert_eq!(game.ash("orders")[0]["count"], 2);
    assert_eq!(
        depth(&game),
        json!({
            "item": "ore", "currency": "coin", "best_buy": "15", "best_sell": "16", "last_price": "12", "buying": 2, "selling": 5,
            "buys": [{ "price": "15", "count": 2, "orders": 1 }], "sells": [{ "price": "16", "count": 5, "orders": 1 }],
        })
    );
    assert_eq!(
        place(&mut game, "bo", "sell", 1, 1).data("order.filled")["left"],
        1
    );
    assert_has(&game, "bo", "1078.85", 13);
}

#[test]
fn each_bad_order_or_cancellation_has_its_own_reason() {
    let mut game = traders("market.max_open_orders = 1");
    let own = json!({ "order": place(&mut game, "ash", "sell", 5, 10).cause() });
    let with = |extra| merged(order("buy", 1, 5), extra);
    for (order, reason) in [
        (order("buy", 1, 10), "self_trade"),
        (order("buy", 201, 5), "insufficient_funds"),
        (order("sell", 16, 11), "insufficient_items"),
        (order("sell", 1, 11), "too_many_open"),
        (with(json!({ "item": "badge" })), "not_tradable"),
        (with(json!({ "currency": "honour" })), "not_tradable"),
        (with(json!({ "item": "sword" })), "unique_item"),
        (with(json!({ "item": "oar" })), "unknown_item"),
    ] {
        assert_eq!(game.refusal(PLACE, order), reason);
    }
    for (extra, saying) in [
        (json!({ "count": 1.5 }), "data.count"),
        (json!({ "count": 0 }), "data.count"),
        (json!({ "price": 0 }), "data.price"),
    ] {
        assert!(rejection(&mut game, PLACE, with(extra)).contains(saying));
    }
    assert_eq!(
        game.refusal_of("bo", "order.cancelled", own.clone()),
        "not_yours"
    );
    game.send("ash", "order.cancelled", own.clone());
    assert_eq!(game.refusal("order.cancelled", own), "already_closed");
    assert_eq!(
        game.refusal("order.cancelled", json!({ "order": "none" })),
        "unknown_order"
    );
    assert_has(&game, "ash", "1000", 20);
}

#[test]
fn an_order_whose_time_is_up_never_trades_though_the_clock_has_not_struck() {
    let mut game = traders("");
    timed(&mut game, "bo", order("sell", 5, 10), 60);
    let bought = place(game.wait(60), "ash", "buy", 5, 10);
    assert_eq!(bought.types(), ["order.closed", "order.opened"]);
    assert_has(&game, "bo", "1000", 20);
}

#[test]
fn a_long_jump_of_the_clock_ends_each_order_at_its_own_hour() {
    let mut game = traders("");
    for duration_s in [1800, 3 * 3600 + 600, 3 * 3600 + 1801] {
        timed(&mut game, "bo", order("sell", 5, 10), duration_s);
    }
    let passed = pass(&mut game, 3 * 3600 + 1800);
    let times = Vec::from_iter(
        passed
            .of_type("order.closed")
            .iter()
            .map(|event| event["at"].as_str().unwrap()[11..16].to_owned()),
    );
    assert_eq!(times, ["11:00", "13:00"]);
    assert_eq!(pass(&mut game, 1).data("order.closed")["reason"], "expired");
}

#[test]
fn what_can_no_longer_be_traded_goes_back_to_its_owner() {
    let frozen = json!({ "type": "player.frozen", "player": "ash" });
    let book = |rules: Value| json!({ "type": "rules.published", "data": { "rules": rules } });
    for (event, reason) in [
        (frozen, "frozen"),
        (book(json!({ "remove": ["items.ore"] })), "item_removed"),
        (
            book(json!({ "items": { "ore": { "tradable": false } } })),
            "not_tradable",
        ),
        (
            book(json!({ "currencies": { "coin": { "tradable": false } } })),
            "not_tradable",
        ),
        (json!({ "type": "world.closed" }), "world_closed"),
    ] {
        let mut game = traders("");
        place(&mut game, "ash", "sell", 5, 10);
        place(&mut game, "ash", "buy", 5, 9);
        game.send(
            "ash",
            "trade.offered",
            json!({ "to": "bo", "give": [goods("ore", 1)], "want": [coins(1)] }),
        );
        let caused = game.submit(event).unwrap();
        assert_eq!(caused.each("order.closed", "reason"), [reason; 2]);
        assert_eq!(caused.data("offer.closed")["reason"], reason);
        assert_has(&game, "ash", "1000", 20);
        assert_eq!(depth(&game)["sells"], json!([]));
    }
}

#[test]
fn one_order_trades_with_five_hundred_at_most_and_keeps_the_rest_of_its_coins() {
    let mut game = traders("");
    give(&mut game, "bo", goods("ore", 481));
    (0..501).for_each(|_| drop(place(&mut game, "bo", "sell", 1, 1)));
    let bought = place(&mut game, "ash", "buy", 600, 1);
    assert_eq!(bought.data("order.closed")["reason"], "too_many_fills");
    assert_has(&game, "ash", "500", 520);
    assert_eq!(depth(&game)["best_buy"], Value::Null);
}
