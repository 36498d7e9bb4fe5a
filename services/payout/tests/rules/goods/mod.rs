//! Items, and all the ways in which they change hands.

mod any_history;
mod auctions;
mod clawbacks;
mod deliveries;
mod groups;
mod holds;
mod inventory;
mod market;
mod market_model;
mod offers;
mod reversals;
mod shop;
mod transactions;
mod undoing;

use serde_json::{Value, json};
use tollgate_testkit::{Caused, Game, merged};

const BOOK: &str = "
[currencies]
honour.tradable = false

[items]
ore = { buy = 10, sell = 4 }
wood = {}
badge = { tradable = false, sell = 1 }
sword = { unique = true, buy = 100, sell = 30 }
stone = { held_by = 'game', buy = 3, sell = 1 }
";

/// `ash`, `bo` and `cy` each have 1,000 coins and 20 ore. `more` has keys of the book, and no table headers.
fn traders(more: &str) -> Game {
    let mut game = Game::with(&format!("{more}\n{BOOK}"));
    for name in ["ash", "bo", "cy"] {
        game.grant(name, 1000);
        give(&mut game, name, goods("ore", 20));
    }
    game
}

fn account(kind: &str, owner: &str) -> Value {
    json!({ "kind": kind, "owner": owner })
}

fn player(owner: &str) -> Value {
    account("player", owner)
}

fn coins(amount: u64) -> Value {
    json!({ "amount": amount })
}

fn goods(item: &str, count: u64) -> Value {
    json!({ "item": item, "amount": count })
}

fn sword(instance: &str) -> Value {
    json!({ "item": "sword", "amount": 1, "instance": instance })
}

fn moving(from: Value, to: Value, lot: Value) -> Value {
    merged(lot, json!({ "from": from, "to": to }))
}

/// From one player to another.
fn passing(from: &str, to: &str, lot: Value) -> Value {
    moving(player(from), player(to), lot)
}

fn deal(moves: &[Value]) -> Value {
    json!({ "reason": "test", "moves": moves })
}

#[track_caller]
fn transact(game: &mut Game, moves: &[Value]) -> Caused {
    let caused = game.world("transaction.requested", deal(moves));
    caused.data("transaction.applied");
    caused
}

#[track_caller]
fn give(game: &mut Game, to: &str, lot: Value) -> Caused {
    transact(game, &[moving(account("system", "quest"), player(to), lot)])
}

fn give_sword(game: &mut Game, to: &str, instance: &str, edge: u32) -> Caused {
    give(
        game,
        to,
        merged(sword(instance), json!({ "properties": { "edge": edge } })),
    )
}

fn order(side: &str, count: u64, price: u64) -> Value {
    json!({ "side": side, "item": "ore", "count": count, "price": price })
}

fn place(game: &mut Game, name: &str, side: &str, count: u64, price: u64) -> Caused {
    game.send(name, "order.placed", order(side, count, price))
}

/// Their coins and their ore, outside escrow.
fn has(game: &Game, name: &str) -> (String, u64) {
    let state = game.state(name);
    (
        state["balance"].as_str().unwrap().into(),
        state["items"]["ore"].as_u64().unwrap_or(0),
    )
}

#[track_caller]
fn assert_has(game: &Game, name: &str, coins: &str, ore: u64) {
    assert_eq!(has(game, name), (coins.into(), ore));
}

fn pass(game: &mut Game, seconds: i64) -> Caused {
    game.wait(seconds).world("clock.advanced", json!({}))
}

fn rejection(game: &mut Game, type_name: &str, data: Value) -> String {
    game.submit(json!({ "type": type_name, "player": "ash", "data": data }))
        .unwrap_err()
}

fn id(text: &str) -> tollgate_events::Id {
    text.parse().unwrap()
}
