use super::*;

fn stone(side: &str, count: u64) -> Value {
    merged(order(side, count, 2), json!({ "item": "stone" }))
}

/// The count of each of their deliveries.
fn waiting(game: &Game, name: &str) -> Vec<Value> {
    let state = game.state(name);
    assert_eq!(state["items"]["stone"], Value::Null);
    Vec::from_iter(
        state["deliveries"]
            .as_array()
            .unwrap()
            .iter()
            .map(|delivery| delivery["count"].clone()),
    )
}

#[test]
fn a_purchase_waits_until_the_game_confirms_it_once() {
    let mut game = traders("");
    let bought = game.send(
        "ash",
        "shop.ordered",
        json!({ "item": "stone", "count": 9 }),
    );
    let delivery = json!({ "delivery": bought.data("delivery.opened")["delivery"] });
    game.night();
    assert_eq!(waiting(&game, "ash"), [9]);
    assert_eq!(
        game.refusal_of("bo", "delivery.confirmed", delivery.clone()),
        "not_yours"
    );
    assert_eq!(
        game.send("ash", "delivery.confirmed", delivery.clone())
            .data("delivery.closed")["reason"],
        "delivered"
    );
    assert_eq!(
        game.refusal("delivery.confirmed", delivery),
        "already_closed"
    );
    assert_eq!(game.ash("escrow")["items"], json!({}));
}

#[test]
fn what_is_handed_in_comes_out_as_deliveries_and_no_more() {
    let mut game = traders("");
    let selling = game.send("ash", "order.placed", stone("sell", 10)).cause();
    game.send("bo", "order.placed", stone("buy", 4));
    game.send("ash", "order.cancelled", json!({ "order": selling }));
    assert_eq!([waiting(&game, "ash"), waiting(&game, "bo")], [[6], [4]]);

    // The game has taken five from each, so each must get five.
    transact(
        &mut game,
        &[
            passing("ash", "cy", goods("stone", 5)),
            passing("cy", "ash", goods("stone", 5)),
        ],
    );
    let offer = game.send(
        "cy",
        "trade.offered",
        json!({ "to": "bo", "give": [goods("stone", 2)], "want": [goods("stone", 1)] }),
    );
    game.send("bo", "trade.accepted", json!({ "offer": offer.cause() }));
    assert_eq!(
        ["ash", "bo", "cy"].map(|name| waiting(&game, name)),
        [[6, 5], [4, 2], [5, 1]]
    );
}

#[test]
fn a_refund_recalls_its_own_delivery_and_leaves_a_debt_where_that_has_been_made() {
    let mut game = traders("");
    let [first, second] = [4, 5].map(|count| {
        game.send(
            "ash",
            "shop.ordered",
            json!({ "item": "stone", "count": count }),
        )
    });
    assert_eq!(
        crate::reversals::reverse(&mut game, &second).data("delivery.closed")["reason"],
        "reversed"
    );
    assert_eq!(waiting(&game, "ash"), [4]);
    game.send(
        "ash",
        "delivery.confirmed",
        json!({ "delivery": first.data("delivery.opened")["delivery"] }),
    );
    crate::reversals::reverse(&mut game, &first);
    assert_eq!(
        [game.balance("ash"), game.ash("item_debts")],
        [json!("1000"), json!({ "stone": 4 })]
    );
    game.send(
        "ash",
        "shop.ordered",
        json!({ "item": "stone", "count": 10 }),
    );
    assert_eq!(waiting(&game, "ash"), [6]);
}

#[test]
fn a_book_that_hands_an_item_to_the_game_has_all_of_it_delivered() {
    let mut game = traders("");
    assert_eq!(
        game.publish("items.ore.held_by = 'game'")
            .each("delivery.opened", "count"),
        [20; 3]
    );
    assert_has(&game, "ash", "1000", 0);
}

#[test]
fn a_game_that_confirms_nothing_is_stopped_at_a_thousand() {
    let mut game = traders("");
    game.grant("ash", 3000);
    (0..1000).for_each(|_| drop(game.buy("stone")));
    assert_eq!(
        game.refusal("shop.ordered", json!({ "item": "stone" })),
        "too_many_open"
    );
    assert_eq!(waiting(&game, "ash").len(), 200);
}

#[test]
fn a_deliverys_id_is_the_same_whichever_strike_or_book_brings_it() {
    let mut game = traders("");
    let brief = merged(stone("sell", 5), json!({ "duration_s": 60 }));
    let order = game.send("ash", "order.placed", brief).cause();
    assert_eq!(
        pass(&mut game, 7200).data("delivery.opened")["delivery"],
        format!("{}.1", order.as_str().unwrap())
    );
    let handed_over = game.publish("items.ore.held_by = 'game'");
    assert_eq!(
        handed_over.each("delivery.opened", "delivery"),
        ["rules.1.1", "rules.1.2", "rules.1.3"]
    );
}

#[test]
fn what_was_on_sale_can_be_collected_after_the_world_has_closed() {
    let mut game = traders("");
    game.send("ash", "order.placed", stone("sell", 9));
    let opened = game
        .world("world.closed", json!({}))
        .data("delivery.opened");
    let delivery = json!({ "delivery": opened["delivery"] });
    let closed = game.send("ash", "delivery.confirmed", delivery);
    assert_eq!(closed.data("delivery.closed")["count"], 9);
    assert!(waiting(&game, "ash").is_empty());
}
