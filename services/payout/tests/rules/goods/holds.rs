use super::*;

fn hold(game: &mut Game, lots: &[Value]) -> Value {
    let opened = game.send(
        "ash",
        "hold.requested",
        json!({ "reason": "bet", "lots": lots, "duration_s": 600 }),
    );
    json!({ "hold": opened.data("hold.opened")["hold"] })
}

#[test]
fn what_is_on_hold_cannot_be_spent_until_it_is_released() {
    let mut game = traders("");
    let held = hold(&mut game, &[coins(900), goods("ore", 15)]);
    assert_has(&game, "ash", "100", 5);
    assert_eq!(
        game.ash("escrow"),
        json!({ "balances": { "coin": "900" }, "items": { "ore": 15 } })
    );
    assert_eq!(
        game.refusal("coins.spent", json!({ "amount": 101, "reason": "hat" })),
        "insufficient_funds"
    );
    assert_eq!(
        game.refusal_of("bo", "hold.released", held.clone()),
        "not_yours"
    );
    assert_eq!(
        game.refusal("hold.captured", merged(held.clone(), coins(1))),
        "over_hold"
    );
    game.world("hold.released", held.clone());
    assert_has(&game, "ash", "1000", 20);
    assert_eq!(game.ash("escrow"), json!({ "balances": {}, "items": {} }));
    assert_eq!(game.refusal("hold.captured", held), "already_closed");
    assert_eq!(
        game.refusal("hold.captured", json!({ "hold": "none" })),
        "unknown_hold"
    );
}

#[test]
fn a_capture_takes_all_or_a_part_and_releases_the_rest() {
    let mut game = traders("");
    let held = hold(&mut game, &[coins(900)]);
    assert_eq!(
        game.refusal("hold.captured", merged(held.clone(), coins(901))),
        "over_hold"
    );
    game.world(
        "hold.captured",
        merged(held, json!({ "amount": 250, "to": player("bo") })),
    );
    assert_eq!([game.balance("ash"), game.balance("bo")], ["750", "1250"]);

    give(&mut game, "ash", goods("badge", 2));
    let held = hold(&mut game, &[goods("badge", 2)]);
    assert_eq!(
        game.refusal(
            "hold.captured",
            merged(held.clone(), json!({ "to": player("bo") }))
        ),
        "not_tradable"
    );
    assert_eq!(
        game.refusal(
            "hold.captured",
            merged(held.clone(), json!({ "amount": 0.5 }))
        ),
        "over_hold"
    );
    game.send("ash", "player.frozen", json!({}));
    assert_eq!(game.refusal("hold.captured", held.clone()), "wallet_frozen");
    game.send("ash", "player.unfrozen", json!({}));
    let taken = game
        .world("hold.captured", held)
        .data("transaction.applied");
    assert_eq!(taken["goods"][0]["to"]["owner"], "spend:bet");
}

#[test]
fn a_hold_expires_by_the_worlds_clock() {
    let mut game = traders("");
    let held = hold(&mut game, &[coins(900)]);
    assert!(!pass(&mut game, 599).has("hold.closed"));
    assert_eq!(
        game.wait(1).refusal("hold.captured", held),
        "already_closed"
    );
    assert_eq!(pass(&mut game, 0).data("hold.closed")["reason"], "expired");
    assert_has(&game, "ash", "1000", 20);
}

#[test]
fn a_player_has_a_hundred_holds_at_most() {
    let mut game = traders("");
    (0..100).for_each(|_| drop(hold(&mut game, &[coins(1)])));
    assert_eq!(
        game.refusal(
            "hold.requested",
            json!({ "reason": "bet", "lots": [coins(1)] })
        ),
        "too_many_open"
    );
}
