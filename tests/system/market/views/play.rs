//! A short history with every kind of deal, in four acts.

use serde_json::{Value, json};
use tollgate_events::Timestamp;

pub(super) const BO: &str = "b'o <img src=x>";
/// A sim in the first act.
pub(super) const CY: &str = "ç/y ?#%";
pub(super) const GEM: &str = "=gem/ü <img src=x>";
pub(super) const GUILD: &str = "the \"guild\" <img src=x>";
pub(super) const SWORD: &str = "s/1 <img src=x>";
pub(super) const PLAYERS: [&str; 6] = ["ash", BO, CY, "dee", "eve", "fay"];

pub(super) struct Play {
    lines: String,
    now: Timestamp,
    count: usize,
}

impl Play {
    pub(super) fn new() -> Self {
        Self {
            lines: String::new(),
            now: "2026-01-05T10:00:00Z".parse().unwrap(),
            count: 0,
        }
    }

    /// The events since the last call.
    pub(super) fn take(&mut self) -> String {
        std::mem::take(&mut self.lines)
    }

    /// Leaves one of each thing open.
    pub(super) fn open(&mut self) {
        let items = json!({
            "iron": { "name": "Iron <img src=x>" },
            GEM: {},
            "sword": { "unique": true, "sell": 5 },
            "wool": { "held_by": "game", "buy": 2 },
        });
        let rules = json!({ "items": items, "market": { "fee": "0.1" } });
        let world = json!({ "seed": 7, "zone": "Asia/Kathmandu", "rules": rules });
        self.send("", "world.created", world);
        self.send(CY, "player.joined", json!({ "sim": true }));
        for (player, amount) in [("ash", 1000), (BO, 1000), (CY, 1000), ("dee", 15)] {
            let grant = json!({ "amount": amount, "reason": "welcome" });
            self.send(player, "coins.granted", grant);
        }
        let old_sword = json!({ "item": "sword", "properties": { "runes": null } });
        let import = json!({ "items": { "iron": 7 }, "instances": { "s3": old_sword } });
        self.send("eve", "player.imported", import);
        let properties = json!({ "edge": 3, "<img src=x>": "<img src=x>" });
        let kit = json!([
            { "from": system("kit"), "to": player("ash"), "item": "iron", "amount": 100 },
            { "from": system("kit"), "to": player(BO), "item": GEM, "amount": 5 },
            // She has no event of her own.
            { "from": system("kit"), "to": player("fay"), "item": GEM, "amount": 2 },
            { "from": system("kit"), "to": player("ash"), "item": "sword", "amount": 1, "instance": SWORD, "properties": properties },
            { "from": system("kit"), "to": player("ash"), "item": "sword", "amount": 1, "instance": "s2" },
            { "from": system("kit"), "to": player(BO), "item": "sword", "amount": 1, "instance": "s4" },
        ]);
        self.transact("", "kit", kit);

        self.order("o1", "ash", "sell", 10, "5");
        self.order("o2", "ash", "sell", 10, "6");
        self.order("o3", BO, "buy", 4, "5.5");
        let brief =
            json!({ "side": "buy", "item": "iron", "count": 3, "price": 2, "duration_s": 3600 });
        self.send_as("o4", BO, "order.placed", brief);
        self.order("o'5", BO, "buy", 2, "3");
        self.order("too dear", "dee", "buy", 100, "1");
        let auction = json!({ "item": "sword", "instance": SWORD, "price": 50, "buyout": 500, "duration_s": 7200 });
        self.send_as("a1", "ash", "auction.started", auction);
        self.bid("b1", BO, 50);
        let lots = json!([{ "amount": 20 }, { "item": GEM, "amount": 1 }]);
        let hold = json!({ "reason": "bail", "lots": lots });
        self.send_as("h1", BO, "hold.requested", hold);
        let give = json!([{ "item": "iron", "amount": 2 }]);
        let offer = json!({ "to": BO, "give": give, "want": [{ "item": GEM, "amount": 1 }] });
        self.send_as("f1", "ash", "trade.offered", offer);
        self.send(BO, "shop.ordered", json!({ "item": "wool", "count": 3 }));
        self.found_groups();
    }

    fn found_groups(&mut self) {
        let guild = json!({ "kind": "group", "owner": GUILD });
        for group in [GUILD, "band"] {
            self.send("ash", "group.founded", json!({ "group": group }));
            let role = json!({ "group": group, "role": "officer", "manages": true, "daily_limit": { "coin": 40 }, "daily_items": 2 });
            self.send("ash", "role.defined", role);
            for (member, role) in [(BO, "officer"), (CY, "member")] {
                let membership = json!({ "group": group, "member": member, "role": role });
                self.send("ash", "member.added", membership);
            }
        }
        let coins = json!([{ "from": player(CY), "to": guild, "amount": 100 }]);
        self.transact(CY, "deposit", coins);
        let goods = json!([
            { "from": player("ash"), "to": guild, "item": "iron", "amount": 5 },
            { "from": player("ash"), "to": guild, "item": "sword", "instance": "s2", "amount": 1 },
        ]);
        self.transact("ash", "deposit", goods);
        let rent = json!({ "reason": "rent", "from": player("dee"), "amount": 10 });
        self.send_as("rent", "", "charge.scheduled", rent);
        let dues = json!({ "reason": "dues", "from": guild, "to": player("ash"), "amount": 5, "every_days": 2 });
        self.send_as("dues", "", "charge.scheduled", dues);
        let toll = json!({ "reason": "toll", "from": player("ash"), "amount": 1 });
        self.send_as("toll", "", "charge.scheduled", toll);
    }

    /// Changes what the first act left open.
    pub(super) fn trade(&mut self) {
        self.wait(60);
        self.order("o6", CY, "buy", 20, "6.5");
        self.send(BO, "order.cancelled", json!({ "order": "o'5" }));
        self.bid("b2", CY, 60);
        self.send(CY, "player.joined", json!({ "sim": false }));
        let capture = json!({ "hold": "h1", "to": player("ash") });
        self.send("", "hold.captured", capture);
        self.send(BO, "trade.accepted", json!({ "offer": "f1" }));
        // It arrives last, and is stamped first.
        self.wait(-50).order("o7", "ash", "sell", 1, "4");
        self.wait(50);
        let properties = json!({ "instance": "s2", "properties": { "edge": 9 } });
        self.send("", "properties.set", properties);
        let guild = json!({ "kind": "group", "owner": GUILD });
        let moves = json!([
            { "from": guild, "to": player(BO), "amount": 30 },
            { "from": guild, "to": player(BO), "item": "sword", "instance": "s2", "amount": 1 },
        ]);
        self.transact(BO, "withdrawal", moves);
        let sale = json!({ "item": "sword", "instance": "s4" });
        self.send(BO, "sale.requested", sale);
        self.send("ash", "group.disbanded", json!({ "group": "band" }));
        self.send("dee", "group.founded", json!({ "group": "crew" }));
    }

    /// After midnight in the world's zone, and before it in UTC.
    pub(super) fn trade_next_day(&mut self) {
        self.wait(9 * 3600).send("", "clock.advanced", json!({}));
        self.order("o8", "ash", "sell", 2, "6");
        self.order("o9", "ash", "sell", 5, "9");
        self.order("o10", BO, "buy", 2, "9");
        let gems = json!({ "side": "sell", "item": GEM, "count": 1, "price": 40 });
        self.send_as("g1", BO, "order.placed", gems);
        let gems = json!({ "side": "buy", "item": GEM, "count": 1, "price": 40 });
        self.send_as("g2", "ash", "order.placed", gems);
    }

    pub(super) fn reverse_and_fall_behind(&mut self, delivery: &str) {
        for event in ["o10", "g2"] {
            let reversal = json!({ "event": event, "reason": "test" });
            self.send("", "reversal.ordered", reversal);
        }
        self.send(BO, "delivery.confirmed", json!({ "delivery": delivery }));
        let member = json!({ "group": GUILD, "member": CY });
        self.send("ash", "member.removed", member);
        self.wait(2 * 86_400).send("", "clock.advanced", json!({}));
        for charge in ["rent", "toll"] {
            self.send("", "charge.cancelled", json!({ "charge": charge }));
        }
        let auction = json!({ "item": "sword", "instance": "s3", "price": 70 });
        self.send_as("a2", "eve", "auction.started", auction);
        let hold = json!({ "reason": "bail", "lots": [{ "amount": 7 }] });
        self.send("ash", "hold.requested", hold);
    }

    fn order(&mut self, id: &str, player: &str, side: &str, count: u32, price: &str) {
        let order = json!({ "side": side, "item": "iron", "count": count, "price": price });
        self.send_as(id, player, "order.placed", order);
    }

    fn bid(&mut self, id: &str, player: &str, amount: u32) {
        let bid = json!({ "auction": "a1", "amount": amount });
        self.send_as(id, player, "bid.placed", bid);
    }

    fn transact(&mut self, player: &str, reason: &str, moves: Value) {
        let transaction = json!({ "reason": reason, "moves": moves });
        self.send(player, "transaction.requested", transaction);
    }

    fn wait(&mut self, seconds: i64) -> &mut Self {
        self.now = self.now.plus_s(seconds);
        self
    }

    fn send(&mut self, player: &str, type_name: &str, data: Value) {
        self.send_as(&format!("e{}", self.count), player, type_name, data);
    }

    /// An empty `player` is none.
    fn send_as(&mut self, id: &str, player: &str, type_name: &str, data: Value) {
        let mut event =
            json!({ "id": id, "world": "w", "at": self.now, "type": type_name, "data": data });
        if !player.is_empty() {
            event["player"] = player.into();
        }
        self.lines += &format!("{event}\n");
        self.count += 1;
    }
}

fn player(id: &str) -> Value {
    json!({ "kind": "player", "owner": id })
}

fn system(name: &str) -> Value {
    json!({ "kind": "system", "owner": name })
}
