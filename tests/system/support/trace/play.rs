//! Histories in which coins and items change hands.

use serde_json::{Value, json};

use crate::harness::history::History;

pub(super) const SELLER: &str = "s<img src=x>";
pub(super) const GUILD: &str = "the \"guild\"";
const PLAYERS: u64 = 8;

pub(super) fn player(id: &str) -> Value {
    json!({ "kind": "player", "owner": id })
}

fn group(id: &str) -> Value {
    json!({ "kind": "group", "owner": id })
}

fn items() -> Value {
    json!({ "iron": { "sell": 1 }, "dirt": { "sell": 1 }, "relic": {}, "sword": { "unique": true, "sell": 300 } })
}

pub(super) fn grant(history: &mut History, to: &str, amount: u64) {
    history.add(
        to,
        "coins.granted",
        json!({ "amount": amount, "reason": "quest" }),
    );
}

fn mint(history: &mut History, to: &str, lots: &[Value]) {
    let minted = |lot: &Value| {
        let mut entry = lot.clone();
        entry["from"] = json!({ "kind": "system", "owner": "kit" });
        entry["to"] = player(to);
        entry
    };
    let moves = Vec::from_iter(lots.iter().map(minted));
    history.world(
        "transaction.requested",
        json!({ "reason": "kit", "moves": moves }),
    );
}

fn goods(count: u64, item: &str) -> Value {
    json!({ "item": item, "amount": count })
}

fn sword(instance: &str) -> Value {
    json!({ "item": "sword", "amount": 1, "instance": instance })
}

pub(super) fn send(history: &mut History, from: &str, to: &str, amount: u64) {
    history.add(
        from,
        "coins.transferred",
        json!({ "to": to, "amount": amount }),
    );
}

fn order(history: &mut History, by: &str, side: &str, count: u64, price: u64) {
    history.add(
        by,
        "order.placed",
        json!({ "side": side, "item": "iron", "count": count, "price": price }),
    );
}

fn swap(history: &mut History, [from, to]: [&str; 2], give: &[Value], want: &[Value]) {
    history.add(
        from,
        "trade.offered",
        json!({ "to": to, "give": give, "want": want }),
    );
    let offer = history.last_id();
    history.add(to, "trade.accepted", json!({ "offer": offer }));
}

fn transact(history: &mut History, by: &str, from: Value, to: Value, amount: u64) {
    let moves = json!([{ "from": from, "to": to, "amount": amount }]);
    history.add(
        by,
        "transaction.requested",
        json!({ "reason": "reversal", "moves": moves }),
    );
}

/// `ash` gets 90,000 by the event whose id it gives. He keeps 2,800, and transfers cost 500 in fees.
pub(super) fn ring() -> (History, String) {
    let mut history = History::new(json!({ "items": items() }));
    for name in ["m2", "m3", "vault"] {
        history.add(name, "player.joined", json!({}));
    }
    grant(&mut history, "m1", 1000);
    grant(&mut history, "buyer", 1000);
    mint(&mut history, SELLER, &[goods(110, "iron")]);
    mint(&mut history, "fence", &[goods(5, "dirt")]);
    history.add("m2", "group.founded", json!({ "group": GUILD }));
    // Iron is worth ten times what the shop pays.
    order(&mut history, SELLER, "sell", 10, 10);
    order(&mut history, "buyer", "buy", 10, 10);
    grant(&mut history, "ash", 90_000);
    let dupe = history.last_id();
    let fee =
        |rate| json!({ "rules": { "items": items(), "payout": { "transfers": { "fee": rate } } } });
    history.world("rules.published", fee("0.01"));
    send(&mut history, "ash", "m1", 50_000);
    history.world("rules.published", fee("0"));
    send(&mut history, "ash", "m2", 36_700);
    send(&mut history, "m1", "m3", 30_000);
    swap(
        &mut history,
        ["m1", "fence"],
        &[json!({ "amount": 20_000 })],
        &[goods(5, "dirt")],
    );
    transact(&mut history, "m2", player("m2"), group(GUILD), 10_000);
    send(&mut history, "m2", "vault", 26_700);
    send(&mut history, "m3", "vault", 300);
    order(&mut history, "m3", "buy", 150, 10);
    order(&mut history, SELLER, "sell", 100, 10);
    history.add(
        "m3",
        "coins.spent",
        json!({ "amount": 200, "reason": "clawback" }),
    );
    (history, dupe)
}

/// `ash` gets 100 iron and two swords by the event whose id it gives.
pub(super) fn duped_items() -> (History, String) {
    let mut history = History::new(json!({ "items": items() }));
    for name in ["m1", "m2", "vault"] {
        history.add(name, "player.joined", json!({}));
    }
    grant(&mut history, "buyer", 1000);
    mint(&mut history, SELLER, &[goods(1, "iron")]);
    order(&mut history, SELLER, "sell", 1, 10);
    order(&mut history, "buyer", "buy", 1, 10);
    mint(
        &mut history,
        "ash",
        &[goods(100, "iron"), sword("s1"), sword("s2")],
    );
    let dupe = history.last_id();
    swap(
        &mut history,
        ["ash", "m1"],
        &[goods(100, "iron"), sword("s2")],
        &[],
    );
    history.add(
        "ash",
        "hold.requested",
        json!({ "reason": "bet", "lots": [sword("s1")] }),
    );
    let hold = history.last_id();
    history.world("hold.captured", json!({ "hold": hold, "to": player("m2") }));
    order(&mut history, "m1", "sell", 40, 10);
    order(&mut history, "buyer", "buy", 30, 10);
    history.add(
        "m1",
        "sale.requested",
        json!({ "item": "iron", "count": 60 }),
    );
    let auction = json!({ "item": "sword", "instance": "s2", "price": 400, "duration_s": 3600 });
    history.add("m1", "auction.started", auction);
    let auction = history.last_id();
    history.add(
        "buyer",
        "bid.placed",
        json!({ "auction": auction, "amount": 400 }),
    );
    history.wait(7200).world("clock.advanced", json!({}));
    send(&mut history, "m1", "vault", 760);
    (history, dupe)
}

pub(super) fn at_random(steps: usize) -> History {
    let payout = json!({ "transfers": { "fee": "0.02" } });
    let fined = json!({ "smash.vase": { "profession": "miner", "pay": -4 } });
    let market = json!({ "fee": "0.05" });
    let rules = json!({ "items": items(), "market": market, "payout": payout, "actions": fined });
    let mut history = History::new(rules);
    for name in (0..PLAYERS).map(|number| format!("p{number}")) {
        history.add(
            &name,
            "player.imported",
            json!({ "balance": 700, "items": { "iron": 40, "relic": 9 } }),
        );
        history.add(
            &name,
            "profession.selected",
            json!({ "profession": "miner" }),
        );
        mint(&mut history, &name, &[goods(30, "dirt"), sword(&name)]);
    }
    history.add("p0", "group.founded", json!({ "group": "p1" }));
    let dues = json!({ "reason": "dues", "from": player("p2"), "to": player("p5"), "amount": 15 });
    history.world("charge.scheduled", dues);
    go_on(&mut history, steps);
    history
}

/// The rules refuse some of it.
pub(super) fn go_on(history: &mut History, steps: usize) {
    for _ in 0..steps {
        let first = history.below(PLAYERS);
        let second = (first + 1 + history.below(PLAYERS - 1)) % PLAYERS;
        let names = [first, second].map(|number| format!("p{number}"));
        let [one, other] = [names[0].as_str(), names[1].as_str()];
        let amount = 1 + history.below(200);
        let count = 1 + history.below(6);
        let item = ["iron", "dirt", "relic"][history.below(3) as usize];
        let coins = json!({ "amount": amount });
        match history.wait(300).below(14) {
            0 => grant(history, one, amount),
            1 => mint(history, one, &[goods(count, item)]),
            2 => drop(history.act(one, ["mine.gold_ore", "smash.vase"][amount as usize % 2])),
            3 => order(history, one, "buy", count, 5 + amount % 9),
            4 => order(history, one, "sell", count, 3 + amount % 9),
            5 => swap(history, [one, other], &[coins], &[goods(count, item)]),
            6 => swap(
                history,
                [one, other],
                &[goods(count, item)],
                &[goods(1, "iron")],
            ),
            7 => transact(history, one, player(one), group("p1"), amount),
            8 => transact(history, "p0", group("p1"), player(one), amount),
            9 => drop(history.add(
                one,
                "sale.requested",
                json!({ "item": item, "count": count }),
            )),
            10 => drop(history.add(
                one,
                "coins.spent",
                json!({ "amount": count, "reason": "hat" }),
            )),
            11 => {
                let auction = json!({ "item": "sword", "instance": one, "price": amount, "duration_s": 3600 });
                history.add(one, "auction.started", auction);
                let auction = history.last_id();
                history.add(
                    other,
                    "bid.placed",
                    json!({ "auction": auction, "amount": amount }),
                );
            }
            _ => send(history, one, other, amount),
        }
    }
}
