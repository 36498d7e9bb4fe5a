use super::*;

fn offer(game: &mut Game, give: &[Value], want: &[Value]) -> Value {
    let made = game.send(
        "ash",
        "trade.offered",
        json!({ "to": "bo", "give": give, "want": want }),
    );
    assert_eq!(made.of_type("offer.received")[0]["player"], "bo");
    json!({ "offer": made.cause() })
}

#[test]
fn an_offer_trades_only_once_the_other_player_accepts() {
    let mut game = traders("");
    give_sword(&mut game, "ash", "fang", 3);
    let made = offer(
        &mut game,
        &[goods("sword", 1), coins(50)],
        &[goods("ore", 20)],
    );
    assert_eq!(game.state("bo")["offers"][0]["give"][0]["instance"], "fang");
    assert_eq!(game.refusal("trade.accepted", made.clone()), "self_trade");
    assert_eq!(
        game.refusal_of("cy", "trade.accepted", made.clone()),
        "not_yours"
    );
    game.send("bo", "trade.accepted", made.clone());
    assert_has(&game, "ash", "950", 40);
    assert_has(&game, "bo", "1050", 0);
    assert_eq!(game.state("bo")["instances"][0]["instance"], "fang");
    assert_eq!(game.state("bo")["offers"], json!([]));
    assert_eq!(
        game.refusal_of("bo", "trade.accepted", made),
        "already_closed"
    );
}

#[test]
fn one_that_cannot_be_met_stays_open_until_it_is_declined_or_expires() {
    let mut game = traders("");
    let made = offer(&mut game, &[goods("ore", 5)], &[goods("ore", 21)]);
    assert_eq!(
        game.refusal_of("bo", "trade.accepted", made.clone()),
        "insufficient_items"
    );
    assert_eq!(
        game.send("bo", "trade.declined", made).data("offer.closed")["reason"],
        "declined"
    );
    offer(&mut game, &[goods("ore", 5)], &[]);
    assert_eq!(
        pass(&mut game, 86_400).data("offer.closed")["reason"],
        "expired"
    );
    assert_eq!(game.ash("items")["ore"], 20);
}

#[test]
fn each_bad_offer_has_its_own_reason() {
    let mut game = traders("");
    for (to, give, want, reason) in [
        ("ash", coins(1), coins(1), "self_trade"),
        ("dee", coins(1), coins(1), "unknown_player"),
        ("bo", coins(1001), coins(1), "insufficient_funds"),
        ("bo", coins(1), goods("badge", 1), "not_tradable"),
        ("bo", coins(1), goods("oar", 1), "unknown_item"),
    ] {
        assert_eq!(
            game.refusal(
                "trade.offered",
                json!({ "to": to, "give": [give], "want": [want] })
            ),
            reason
        );
    }
    assert!(
        rejection(&mut game, "trade.offered", json!({ "to": "bo" })).contains("needs something")
    );
}

#[test]
fn an_instance_that_has_changed_since_it_was_asked_for_is_not_taken() {
    let mut game = traders("");
    give_sword(&mut game, "bo", "fang", 9);
    let set_edge = |game: &mut Game, edge: u32| {
        let data = json!({ "instance": "fang", "properties": { "edge": edge } });
        game.send("bo", "properties.set", data);
    };
    let first = offer(&mut game, &[coins(100)], &[sword("fang")]);
    set_edge(&mut game, 0);
    assert_eq!(
        game.refusal_of("bo", "trade.accepted", first),
        "instance_changed"
    );
    let second = offer(&mut game, &[coins(1)], &[sword("fang")]);
    set_edge(&mut game, 0);
    game.send("bo", "trade.accepted", second);
    assert_eq!(game.ash("items")["sword"], 1);
}

#[test]
fn the_maker_is_told_at_once_of_a_fee_or_a_limit_that_they_cannot_meet() {
    for (book, reason) in [
        ("payout.transfers.fee = 0.1", "insufficient_funds"),
        (
            "payout.transfers.daily_limit.coin = 5",
            "over_transfer_limit",
        ),
    ] {
        let all = json!({ "to": "bo", "give": [coins(1000)] });
        assert_eq!(traders(book).refusal("trade.offered", all), reason);
    }
}
