//! Histories of trade.

use serde_json::{Value, json};

use crate::harness::history::History;

pub(super) const TRADERS: u64 = 12;

/// `p0` and the others each have 10,000 coins, 500 ore, and a sword whose id is theirs.
pub(super) fn stocked() -> History {
    let items = json!({
        "ore": { "sell": 1 },
        "sword": { "name": "Sword", "unique": true },
        "wool": { "held_by": "game", "buy": 2, "daily_limit": 900 },
    });
    let mut history = History::new(json!({ "items": items, "market": { "fee": "0.05" } }));
    for name in (0..TRADERS).map(|number| format!("p{number}")) {
        let [from, to] = [account("system", "start"), account("player", &name)];
        let moves = json!([
            { "from": from, "to": to, "amount": 10_000 },
            { "from": from, "to": to, "amount": 500, "item": "ore" },
            { "from": from, "to": to, "amount": 1, "item": "sword", "instance": name, "properties": { "edge": 3 } },
        ]);
        let kit = json!({ "reason": "start", "moves": moves });
        history.world("transaction.requested", kit);
    }
    history
}

pub(super) fn account(kind: &str, owner: &str) -> Value {
    json!({ "kind": kind, "owner": owner })
}

pub(super) fn order(side: &str, count: u64, price: u64) -> Value {
    json!({ "side": side, "item": "ore", "count": count, "price": price })
}

/// The id that the next event gets.
pub(super) fn next_id(history: &History) -> String {
    format!("e{}", history.lines.len())
}

/// Mostly orders, among every other kind of deal.
pub(super) fn trading(events: usize) -> History {
    let mut history = stocked();
    while history.lines.len() < events {
        add_at_random(&mut history);
    }
    history
}

fn add_at_random(history: &mut History) {
    let [player, other] = [(); 2].map(|()| format!("p{}", history.below(TRADERS)));
    let [count, price] = [1 + history.below(8), 20 + history.below(9)];
    let ore = json!([{ "item": "ore", "amount": count }]);
    let id = next_id(history);
    match history.wait(1).below(50) {
        0 => history.wait(900).world("clock.advanced", json!({})),
        1 => {
            let offer = json!({ "to": other, "give": ore, "want": [{ "amount": price }] });
            history.add(&player, "trade.offered", offer);
            history.add(&other, "trade.accepted", json!({ "offer": id }))
        }
        2 => {
            let hold = json!({ "reason": "bet", "lots": ore });
            history.add(&player, "hold.requested", hold);
            let capture = json!({ "hold": id, "to": account("player", &other) });
            history.world("hold.captured", capture)
        }
        3 => {
            let auction = json!({ "item": "sword", "price": 20, "duration_s": 600 });
            history.add(&player, "auction.started", auction);
            let bid = json!({ "auction": id, "amount": price });
            history.add(&other, "bid.placed", bid)
        }
        4 => {
            history.add(&player, "shop.ordered", json!({ "item": "wool" }));
            let delivery = json!({ "delivery": format!("{id}.1") });
            history.add(&player, "delivery.confirmed", delivery)
        }
        5 => {
            history.add(&player, "order.placed", order("buy", count, 1));
            history.add(&player, "order.cancelled", json!({ "order": id }))
        }
        roll => {
            let mut order = order(["buy", "sell"][roll as usize % 2], count, price);
            order["duration_s"] = json!(1800);
            history.add(&player, "order.placed", order)
        }
    };
}
