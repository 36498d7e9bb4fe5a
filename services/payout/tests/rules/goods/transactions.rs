use super::*;

const REQUEST: &str = "transaction.requested";

#[test]
fn a_trade_is_whole_or_not_at_all() {
    let mut game = traders("");
    let trade = |ore| {
        [
            passing("ash", "bo", coins(300)),
            passing("bo", "ash", goods("ore", ore)),
        ]
    };
    assert_eq!(
        game.refusal(REQUEST, deal(&trade(21))),
        "insufficient_items"
    );
    transact(&mut game, &trade(20));
    assert_has(&game, "ash", "700", 40);
    assert_has(&game, "bo", "1300", 0);
    assert_eq!(game.state("bo")["items"], json!({}));
}

#[test]
fn moves_out_of_one_account_are_added_up_and_set_against_what_it_gets() {
    let mut game = traders("");
    let twice = [
        passing("ash", "bo", coins(600)),
        passing("ash", "cy", coins(600)),
    ];
    assert_eq!(game.refusal(REQUEST, deal(&twice)), "insufficient_funds");
    transact(
        &mut game,
        &[
            twice[0].clone(),
            twice[1].clone(),
            passing("cy", "ash", coins(200)),
        ],
    );
    assert_has(&game, "ash", "0", 20);
}

#[test]
fn each_bad_move_has_its_own_reason() {
    let mut game = traders("");
    give(&mut game, "ash", goods("badge", 1));
    give(
        &mut game,
        "ash",
        json!({ "amount": 5, "currency": "honour" }),
    );
    game.send("cy", "player.frozen", json!({}));
    for (entry, reason) in [
        (passing("ash", "bo", goods("badge", 1)), "not_tradable"),
        (
            passing("ash", "bo", json!({ "amount": 5, "currency": "honour" })),
            "not_tradable",
        ),
        (passing("ash", "bo", goods("oar", 1)), "unknown_item"),
        (
            passing("ash", "bo", json!({ "amount": 1, "currency": "gem" })),
            "unknown_currency",
        ),
        (passing("ash", "ash", coins(1)), "self_transfer"),
        (passing("ash", "dee", coins(1)), "unknown_player"),
        (passing("cy", "ash", goods("ore", 1)), "wallet_frozen"),
        (
            moving(player("ash"), account("group", "none"), coins(1)),
            "unknown_group",
        ),
        (
            moving(account("system", "a"), account("system", "b"), coins(1)),
            "self_transfer",
        ),
    ] {
        let moves = [passing("bo", "ash", coins(1)), entry];
        assert_eq!(game.refusal(REQUEST, deal(&moves)), reason, "{moves:?}");
    }
    let honour = json!({ "to": "bo", "amount": 1, "currency": "honour" });
    assert_eq!(game.refusal("coins.transferred", honour), "not_tradable");
    transact(
        &mut game,
        &[moving(
            player("ash"),
            account("system", "bin"),
            goods("badge", 1),
        )],
    );
}

#[test]
fn what_can_never_be_right_is_rejected_with_its_place() {
    let mut game = traders("");
    let one = passing("ash", "bo", coins(1));
    for (moves, saying) in [
        (vec![], "data.moves: has 0"),
        (vec![one.clone(); 101], "has 101, and takes from 1 to 100"),
        (
            vec![
                one.clone(),
                passing("ash", "bo", json!({ "item": "ore", "amount": 1.5 })),
            ],
            "moves.1.amount: 1.5 is a fraction of an item",
        ),
        (
            vec![merged(
                one.clone(),
                json!({ "item": "ore", "currency": "coin" }),
            )],
            "not both",
        ),
        (
            vec![merged(one.clone(), json!({ "amount": -1 }))],
            "below zero",
        ),
        (
            vec![moving(account("escrow", "bo"), player("ash"), coins(1))],
            "escrow",
        ),
        (
            vec![passing("ash", "bo", goods("ore", 1_000_001))],
            "the limit",
        ),
    ] {
        let message = rejection(&mut game, REQUEST, deal(&moves));
        assert!(message.contains(saying), "{message}");
    }
    transact(&mut game, &vec![one; 100]);
    assert_has(&game, "bo", "1100", 20);
}

#[test]
fn a_system_account_is_never_one_of_tollgates_own() {
    let mut game = traders("");
    for (owner, expected) in [
        ("labour", "grant:labour"),
        ("debt:bo", "grant:debt:bo"),
        ("grant:quest", "grant:quest"),
    ] {
        let granted = transact(
            &mut game,
            &[moving(account("system", owner), player("new"), coins(1))],
        );
        assert_eq!(
            granted.data("transaction.applied")["moves"][0]["from"]["owner"],
            expected
        );
    }
    assert_eq!(game.balance("new"), "3");
}

#[test]
fn no_deal_is_a_way_around_the_limits_on_transfers() {
    let mut game = traders("payout.transfers = { fee = 0.1, daily_limit.coin = 150 }");
    let offer = json!({ "to": "bo", "give": [coins(51)] });
    let offer = game.send("ash", "trade.offered", offer).cause();
    transact(&mut game, &[passing("ash", "bo", coins(100))]);
    assert_has(&game, "ash", "839", 20);
    assert_eq!(
        game.refusal("coins.transferred", json!({ "to": "bo", "amount": 51 })),
        "over_transfer_limit"
    );
    assert_eq!(
        game.refusal_of("bo", "trade.accepted", json!({ "offer": offer })),
        "over_transfer_limit"
    );
    transact(
        &mut game,
        &[moving(
            player("ash"),
            account("system", "repairs"),
            coins(500),
        )],
    );

    game.publish("payout.transfers.min_age_s = 3600");
    assert_eq!(
        game.refusal("order.placed", order("buy", 1, 5)),
        "account_too_new"
    );
}

#[test]
fn with_a_shared_wallet_coins_come_from_it_and_go_back_to_it_and_items_stay_each_players() {
    let mut game = traders("payout.shared_wallet = 'farm'\nmarket.fee = 0.5");
    assert_eq!(
        game.refusal("order.placed", order("buy", 1, 3001)),
        "insufficient_funds"
    );
    place(&mut game, "bo", "sell", 5, 10);
    let rest = place(&mut game, "ash", "buy", 10, 200).cause();
    assert_has(&game, "ash", "1975", 25);
    game.send("ash", "order.cancelled", json!({ "order": rest }));
    transact(
        &mut game,
        &[
            moving(player("new"), account("system", "vet"), coins(0)),
            moving(account("system", "fair"), player("new"), coins(25)),
        ],
    );
    assert_has(&game, "bo", "3000", 15);
}
