use tollgate_payout::view::Topic;

use super::*;

/// `ash` sells `fang` for ten minutes, from 100 and with a buyout of 500.
fn under_way() -> (Game, Value) {
    let mut game = traders("market.fee = 0.1");
    give_sword(&mut game, "ash", "fang", 3);
    let terms = json!({ "item": "sword", "price": 100, "buyout": 500, "duration_s": 600 });
    let auction = json!({ "auction": game.send("ash", "auction.started", terms).cause() });
    (game, auction)
}

fn bid(game: &mut Game, name: &str, auction: &Value, amount: u64) -> Caused {
    game.send(name, "bid.placed", merged(auction.clone(), coins(amount)))
}

#[test]
fn the_best_bid_wins_when_the_time_is_up_and_the_others_have_their_coins_back() {
    let (mut game, auction) = under_way();
    let of = |amount| merged(auction.clone(), coins(amount));
    assert_eq!(game.refusal_of("bo", "bid.placed", of(99)), "bid_too_low");
    assert_eq!(game.refusal("bid.placed", of(100)), "self_trade");
    bid(&mut game, "bo", &auction, 100);
    assert_eq!(game.refusal_of("cy", "bid.placed", of(100)), "bid_too_low");
    assert_eq!(
        game.refusal("auction.cancelled", auction.clone()),
        "has_bids"
    );
    assert_eq!(
        bid(&mut game, "cy", &auction, 200).data("bid.closed")["reason"],
        "outbid"
    );
    let listed = &game
        .read(Topic::Auctions {
            item: Some(id("sword")),
            page: 1,
        })
        .unwrap()["auctions"][0];
    assert_eq!(
        [
            &listed["bid"],
            &listed["bidder"],
            &listed["properties"]["edge"]
        ],
        [&json!("200"), &json!("cy"), &json!(3)]
    );

    assert_eq!(
        game.wait(600).refusal_of("bo", "bid.placed", of(300)),
        "already_closed"
    );
    assert_eq!(pass(&mut game, 0).data("trade.made")["buyer"], "cy");
    assert_eq!(
        ["ash", "bo", "cy"].map(|name| game.balance(name)),
        ["1180", "1000", "800"]
    );
    assert_eq!(game.state("cy")["instances"][0]["instance"], "fang");
}

#[test]
fn a_bid_at_the_buyout_or_over_wins_at_once_and_pays_the_buyout() {
    let (mut game, auction) = under_way();
    game.send(
        "bo",
        "coins.spent",
        json!({ "amount": 500, "reason": "hat" }),
    );
    bid(&mut game, "bo", &auction, 400);
    assert_eq!(
        bid(&mut game, "bo", &auction, 900).data("trade.made")["price"],
        "500"
    );
    assert_eq!([game.balance("ash"), game.balance("bo")], ["1450", "0"]);
}

#[test]
fn with_no_bid_left_the_instance_goes_back() {
    let (mut game, auction) = under_way();
    bid(&mut game, "bo", &auction, 100);
    assert_eq!(
        game.send("bo", "player.frozen", json!({}))
            .data("bid.closed")["reason"],
        "frozen"
    );
    assert_eq!(
        pass(&mut game, 600).data("auction.closed")["reason"],
        "expired"
    );
    assert_eq!(game.ash("items")["sword"], 1);
    assert_eq!(
        game.refusal("auction.started", json!({ "item": "ore", "price": 1 })),
        "not_unique"
    );
    assert_eq!(
        game.refusal_of(
            "cy",
            "auction.started",
            json!({ "item": "sword", "price": 1 })
        ),
        "insufficient_items"
    );
}

#[test]
fn a_book_that_removes_the_item_gives_back_the_instance_and_the_bid() {
    let (mut game, auction) = under_way();
    bid(&mut game, "bo", &auction, 100);
    assert_eq!(
        game.publish("remove = ['items.sword']")
            .data("auction.closed")["reason"],
        "item_removed"
    );
    assert_eq!(
        [game.ash("items")["sword"].clone(), game.balance("bo")],
        [json!(1), json!("1000")]
    );
}

#[test]
fn one_whose_time_is_up_is_sold_though_the_world_closes_before_the_clock_strikes() {
    let mut game = traders("");
    give_sword(&mut game, "ash", "fang", 3);
    let start = json!({ "item": "sword", "price": 50, "duration_s": 60 });
    let auction = game.send("ash", "auction.started", start).cause();
    game.send(
        "bo",
        "bid.placed",
        json!({ "auction": auction, "amount": 70 }),
    );
    let closed = game.wait(60).world("world.closed", json!({}));
    assert_eq!(closed.data("trade.made")["buyer"], "bo");
}
