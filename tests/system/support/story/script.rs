//! Two days of `ash`, in Tokyo, with one event of each kind.

use serde_json::{Value, json};

use crate::harness::{Stack, run};

/// It would run in a spreadsheet, and show in a page, if it did not stay text.
pub(super) const BO: &str = "=b/o <img src=x>";

pub(super) struct Script {
    pub stack: Stack,
    /// The tokens of the keys `lobby`, `sam` and `ana`.
    pub game: String,
    pub support: String,
    pub analyst: String,
}

impl Script {
    pub(super) fn play() -> Self {
        let stack = Stack::up();
        let token = |name, role| {
            let key = [
                "keys", "create", name, "--role", role, "--world", "w", "--json",
            ];
            stack.run(&key).json()["token"].as_str().unwrap().to_owned()
        };
        let script = Self {
            game: token("lobby", "game"),
            support: token("sam", "support"),
            analyst: token("ana", "analyst"),
            stack,
        };
        let rules = json!({ "items": { "iron": {} } });
        let world = json!({ "zone": "Asia/Tokyo", "seed": 7, "rules": rules });
        let grant = |amount| json!({ "amount": amount, "reason": "welcome" });
        let pay = |to, amount| json!({ "to": to, "amount": amount });
        let order = |side| json!({ "side": side, "item": "iron", "count": 2, "price": 5 });
        let act = |action| json!({ "action": action, "pos": { "x": 0, "z": 0 }, "zone": "normal" });
        let party = |kind, owner| json!({ "kind": kind, "owner": owner });
        let kit = json!({ "from": party("system", "kit"), "to": party("player", "ash"), "item": "iron", "amount": 3 });
        let theft = json!({ "from": party("player", BO), "to": party("player", "ash"), "amount": 9_000_000 });
        let setup = [
            event("world", "05T10:00", "", "world.created", world),
            event(
                "bo-joins",
                "05T10:00",
                BO,
                "player.joined",
                json!({ "name": "Bo Secret" }),
            ),
            event("bo-grant", "05T10:00", BO, "coins.granted", grant(777_777)),
            event("grant", "05T10:01", "ash", "coins.granted", grant(100)),
            event(
                "kit",
                "05T10:02",
                "",
                "transaction.requested",
                json!({ "reason": "kit", "moves": [kit] }),
            ),
        ];
        script.send(&script.stack.settings["TOLLGATE_TOKEN"], &setup);
        let play = [
            event(
                "joins",
                "05T10:03",
                "ash",
                "player.joined",
                json!({ "name": "Ash <b>" }),
            ),
            event(
                "skip",
                "05T10:04",
                "ash",
                "action.performed",
                act("chop.oak"),
            ),
            event(
                "miner",
                "05T10:05",
                "ash",
                "profession.selected",
                json!({ "profession": "miner" }),
            ),
            event(
                "swing",
                "05T10:06",
                "ash",
                "action.performed",
                act("mine.iron_ore"),
            ),
            event("gift", "05T11:00", BO, "coins.transferred", pay("ash", 50)),
            event(
                "too-much",
                "05T11:01",
                "ash",
                "coins.transferred",
                pay(BO, 5000),
            ),
            event(
                "theft",
                "05T11:02",
                "ash",
                "transaction.requested",
                json!({ "reason": "x", "moves": [theft] }),
            ),
            event("sell", "05T12:00", "ash", "order.placed", order("sell")),
            event("buy", "05T12:01", BO, "order.placed", order("buy")),
            event(
                "town",
                "05T12:02",
                "",
                "town.founded",
                json!({ "town": "oak" }),
            ),
            event(
                "settle",
                "05T12:03",
                "ash",
                "town.joined",
                json!({ "town": "oak" }),
            ),
            event(
                "hat",
                "05T23:59",
                "ash",
                "coins.spent",
                json!({ "amount": 120, "reason": "hat" }),
            ),
            event(
                "bail",
                "06T00:00",
                "ash",
                "hold.requested",
                json!({ "reason": "bail", "lots": [{ "amount": 7 }] }),
            ),
            event("dawn", "06T09:00", "", "clock.advanced", json!({})),
        ];
        script.send(&script.game, &play);
        script
    }

    pub(super) fn send(&self, token: &str, events: &[Value]) {
        let lines = String::from_iter(events.iter().map(|event| format!("{event}\n")));
        let mut publish = self.stack.command(&["publish", "-", "--wait"]);
        run(publish.env("TOLLGATE_TOKEN", token), &lines).ok();
    }

    /// `type_name` is that of a reversal or of its undoing.
    pub(super) fn correct(&self, id: &str, time: &str, type_name: &str, of: &str, reason: &str) {
        let data = json!({ "event": of, "reason": reason });
        self.send(&self.support, &[event(id, time, "", type_name, data)]);
    }
}

/// `time` is a day of January and a time in Tokyo. Each event's meta says whose it is.
pub(super) fn event(id: &str, time: &str, player: &str, type_name: &str, data: Value) -> Value {
    let at = format!("2026-01-{time}:00+09:00");
    let mut event = json!({ "id": id, "world": "w", "at": at, "type": type_name, "data": data });
    if !player.is_empty() {
        event["player"] = json!(player);
        event["meta"] = json!({ "ip": if player == BO { "bo-address" } else { "ash-address" } });
    }
    event
}
