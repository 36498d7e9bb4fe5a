use tollgate_engine::reversal::parts;
use tollgate_events::derived::Derived;
use tollgate_payout::view::Topic;

use super::*;
use crate::reversals::reverse;

fn refusal(game: &mut Game, caused: &Caused) -> Value {
    let refused = reverse(game, caused);
    assert_eq!(refused.types(), ["request.refused"]);
    refused.data("request.refused")["reason"].clone()
}

#[test]
fn an_orders_trades_go_back_with_their_fees_and_its_rest_is_closed() {
    let mut game = traders("market.fee = 0.1");
    place(&mut game, "bo", "sell", 4, 10);
    place(&mut game, "cy", "sell", 4, 11);
    let bought = place(&mut game, "ash", "buy", 10, 12);
    assert_eq!(
        reverse(&mut game, &bought).data("order.closed")["reason"],
        "reversed"
    );
    ["ash", "bo", "cy"]
        .into_iter()
        .for_each(|name| assert_has(&game, name, "1000", 20));
    assert_eq!(refusal(&mut game, &bought), "already_reversed");
}

#[test]
fn a_sale_at_auction_is_reversed_by_its_own_id() {
    let mut game = traders("");
    give_sword(&mut game, "ash", "fang", 3);
    let started = game.send(
        "ash",
        "auction.started",
        json!({ "item": "sword", "price": 100 }),
    );
    game.send(
        "bo",
        "bid.placed",
        json!({ "auction": started.cause(), "amount": 100 }),
    );
    let sold =
        Derived::parse(&pass(&mut game, 86_400).of_type("trade.made")[0].to_string()).unwrap();
    assert_eq!(refusal(&mut game, &started), "already_closed");
    game.world(
        "reversal.ordered",
        json!({ "of": parts("e", [&sold])[0].of, "reason": "scam" }),
    );
    assert_eq!(
        [game.ash("items")["sword"].clone(), game.balance("bo")],
        [json!(1), json!("1000")]
    );
}

#[test]
fn escrow_hides_nothing_from_a_reversal() {
    let mut game = traders("");
    let duped = transact(
        &mut game,
        &[coins(5000), goods("ore", 100), sword("fang")]
            .map(|lot| moving(account("system", "bug"), player("ash"), lot)),
    );
    place(&mut game, "ash", "buy", 1, 2);
    place(&mut game, "ash", "buy", 1000, 5);
    place(&mut game, "ash", "sell", 110, 50);
    game.send(
        "ash",
        "auction.started",
        json!({ "item": "sword", "price": 100 }),
    );
    reverse(&mut game, &duped);
    assert_has(&game, "ash", "998", 20);
    assert_eq!(game.ash("orders").as_array().unwrap().len(), 1);
    assert_eq!(
        [
            game.ash("debt"),
            game.ash("item_debts"),
            game.ash("instances")
        ],
        [json!("0"), json!({}), json!([])]
    );
}

#[test]
fn a_stack_that_is_gone_is_owed_and_later_income_repays_it() {
    let mut game = traders("");
    let duped = give(&mut game, "ash", goods("ore", 30));
    transact(&mut game, &[passing("ash", "bo", goods("ore", 45))]);
    reverse(&mut game, &duped);
    assert_eq!(game.ash("item_debts"), json!({ "ore": 25 }));
    game.send("ash", "shop.ordered", json!({ "item": "ore", "count": 27 }));
    assert_eq!(
        [game.ash("items"), game.ash("item_debts")],
        [json!({ "ore": 2 }), json!({})]
    );
}

#[test]
fn an_instance_is_taken_only_from_whoever_got_it() {
    let mut game = traders("");
    let bought = game.buy("sword");
    let passed = transact(&mut game, &[passing("ash", "bo", goods("sword", 1))]);
    assert_eq!(refusal(&mut game, &bought), "instance_moved");
    reverse(&mut game, &passed);
    let sold = game.send("ash", "sale.requested", json!({ "item": "sword" }));
    assert_eq!(refusal(&mut game, &bought), "instance_moved");
    reverse(&mut game, &sold);
    reverse(&mut game, &bought);
    assert_eq!(
        [game.balance("ash"), game.ash("items")],
        [json!("1000"), json!({ "ore": 20 })]
    );
}

#[test]
fn a_deposit_comes_back_only_while_the_group_has_it() {
    let mut game = traders("");
    game.send("bo", "group.founded", json!({ "group": "guild" }));
    let deposit = transact(
        &mut game,
        &[moving(player("ash"), account("group", "guild"), coins(100))],
    );
    let taken = transact(
        &mut game,
        &[moving(account("group", "guild"), player("bo"), coins(1))],
    );
    assert_eq!(refusal(&mut game, &deposit), "insufficient_funds");
    reverse(&mut game, &taken);
    reverse(&mut game, &deposit);
    assert_eq!([game.balance("ash"), game.balance("bo")], ["1000", "1000"]);
}

#[test]
fn what_another_player_has_put_in_escrow_from_a_shared_wallet_is_freed() {
    let mut game = Game::with(&format!("payout.shared_wallet = 'farm'\n{BOOK}"));
    let granted = give(&mut game, "ash", coins(1000));
    place(&mut game, "bo", "buy", 1, 100);
    place(&mut game, "cy", "buy", 9, 100);
    let reversed = reverse(&mut game, &granted);
    assert_eq!(reversed.each("order.closed", "reason"), ["reversed"; 2]);
    assert_eq!([game.ash("balance"), game.ash("debt")], ["0", "0"]);
}

#[test]
fn a_debtor_cannot_pass_on_income_within_one_transaction() {
    for (lot, more, reason) in [
        (coins(100), coins(200), "insufficient_funds"),
        (goods("ore", 5), goods("ore", 10), "insufficient_items"),
    ] {
        let mut game = traders("");
        let granted = give(&mut game, "dee", lot.clone());
        let spending = moving(player("dee"), account("system", "smith"), lot.clone());
        transact(&mut game, std::slice::from_ref(&spending));
        reverse(&mut game, &granted);
        let earning = |lot| moving(account("system", "quest"), player("dee"), lot);
        let both = deal(&[earning(lot), spending.clone()]);
        assert_eq!(
            game.refusal_of("dee", "transaction.requested", both),
            reason
        );
        transact(&mut game, &[earning(more), spending]);
        let state = game.state("dee");
        assert_eq!(
            json!([state["debt"], state["item_debts"]]),
            json!(["0", {}])
        );
    }
}

#[test]
fn an_imported_debt_of_items_is_repaid_and_its_reversal_gives_that_back() {
    let mut game = traders("");
    let imported = game.send(
        "ash",
        "player.imported",
        json!({ "item_debts": { "ore": 50 } }),
    );
    assert_has(&game, "ash", "1000", 0);
    assert_eq!(game.ash("item_debts"), json!({ "ore": 30 }));
    reverse(&mut game, &imported);
    assert_has(&game, "ash", "1000", 20);
    assert_eq!(game.ash("item_debts"), json!({}));
}

#[test]
fn a_reversed_trade_is_no_longer_the_last_price() {
    let mut game = traders("");
    let last_price = |game: &Game| {
        game.read(Topic::Market { page: 1 }).unwrap()["books"][0]["last_price"].clone()
    };
    let [_, wash] = [5, 900].map(|price| {
        place(&mut game, "ash", "sell", 1, price);
        place(&mut game, "bo", "buy", 1, price)
    });
    assert_eq!(last_price(&game), "900");
    reverse(&mut game, &wash);
    assert_eq!(last_price(&game), "5");
}
