//! One player's week in the `complete` game.

use serde_json::{Value, json};

use super::{complete, until_quiet};
use crate::harness::{Stack, history::History, until, until_some};

const HOUR_S: i64 = 3600;
const QUEST: &str = "stone_for_the_wall";

/// `ash`, whose every event is sent as it is made.
struct Week<'a> {
    stack: &'a Stack,
    history: History,
}

impl<'a> Week<'a> {
    fn begin(stack: &'a Stack) -> Self {
        // Only the first wall stands between this town and a breach, from its second night.
        let town = json!({
            "founding": { "defence": 5 },
            "siege": { "attack": 2, "per_night": 2 },
            "power": { "drain": 5 },
            "buildings": { "wall_1": { "defence": 40, "cost": { "timber": 2, "stone": 2 } } },
        });
        let mut week = Self {
            stack,
            history: complete(json!({ "town": town })),
        };
        stack.publish(&week.history.text());
        week.send("town.founded", json!({ "town": "oak" }));
        week.send("town.joined", json!({ "town": "oak" }));
        week.send("profession.selected", json!({ "profession": "miner" }));
        week.send(
            "coins.granted",
            json!({ "amount": 9000, "reason": "start" }),
        );
        week
    }

    #[track_caller]
    fn post(&self, line: &str) {
        let (status, body) = self.stack.post(line);
        assert_eq!(status, 200, "{body}");
    }

    #[track_caller]
    fn send(&mut self, type_name: &str, data: Value) {
        let line = self.history.add("ash", type_name, data);
        self.post(&line);
    }

    fn advance(&mut self, seconds: i64) {
        let line = self
            .history
            .wait(seconds)
            .world("clock.advanced", json!({}));
        self.post(&line);
    }

    fn state(&self) -> Value {
        self.stack.get("/v1/worlds/w/players/ash")
    }

    fn mine(&mut self, action: &str, count: u32) {
        let pos = json!({ "x": self.history.lines.len() * 16, "y": 70, "z": 0 });
        let swing = json!({ "action": action, "count": count, "tool": "pickaxe", "zone": "normal", "pos": pos });
        self.send("action.performed", swing);
    }

    fn buy_and_donate(&mut self, item: &str, count: u32) {
        let goods = json!({ "item": item, "count": count });
        self.send("shop.ordered", goods.clone());
        self.send("items.donated", goods);
    }

    /// From ten in one morning to ten in the next.
    fn sleep(&mut self) {
        self.advance(12 * HOUR_S - self.history.now.micros() / 1_000_000 % HOUR_S);
        self.send("bed.entered", json!({}));
        self.advance(12 * HOUR_S);
        self.send("player.joined", json!({}));
    }

    fn sims(&self, kind: &str) -> Vec<Value> {
        let region = until_some("the sims answer", || {
            let (status, body) = self
                .stack
                .try_get("/v1/worlds/w/regions/vale/sims?player=ash");
            (status == 200).then_some(body)
        });
        let sims = region["sims"].as_array().unwrap().iter();
        sims.filter(|sim| sim["kind"] == kind).cloned().collect()
    }

    fn sell_ore_to_a_shop(&mut self) {
        let grounds = json!([{ "place": "glade", "level": 12, "x": 100, "z": 0 }]);
        let map = self.history.world(
            "region.mapped",
            json!({ "region": "vale", "grounds": grounds }),
        );
        self.post(&map);
        self.send("region.entered", json!({ "region": "vale", "level": 12 }));
        let bid = until_some("a shop bids for iron ore", || {
            let shops = self.sims("shop");
            let mut wares = shops
                .iter()
                .flat_map(|shop| shop["wares"].as_array().unwrap());
            let ore = wares
                .find(|ware| ware["item"] == "iron_ore" && ware["wants"].as_u64() >= Some(10))?;
            Some(ore["buys"].clone())
        });
        self.send(
            "order.placed",
            json!({ "side": "sell", "item": "iron_ore", "count": 10, "price": bid }),
        );
    }

    fn hunt_with_a_party(&mut self) {
        for sim in &self.sims("townsfolk")[..5] {
            self.send("sim.invited", json!({ "sim": sim["sim"] }));
        }
        self.send(
            "region.entered",
            json!({ "region": "vale", "place": "glade" }),
        );
        self.advance(300);
        until("the party has killed for the player", || {
            self.state()["skills"]["combat"]["xp"] != "0"
        });
        self.send("region.left", json!({}));
    }
}

/// `midweek` is given what happens from Wednesday morning to Friday's, and must run it.
fn play_a_week(midweek: impl FnOnce(&Stack, &mut dyn FnMut())) {
    let stack = Stack::up();
    let sims = stack.serve("sims");
    let mut week = Week::begin(&stack);

    week.send("player.joined", json!({}));
    week.send("quest.started", json!({ "quest": QUEST }));
    week.mine("mine.stone", 20);
    week.mine("mine.iron_ore", 10);
    week.sell_ore_to_a_shop();
    week.hunt_with_a_party();
    week.send("items.donated", json!({ "item": "stone", "count": 2 }));
    for (item, count) in [("timber", 2), ("water", 25), ("rations", 20)] {
        week.buy_and_donate(item, count);
    }
    until("the bank has the goods", || {
        stack.get("/v1/worlds/w/towns/oak")["bank"]["rations"] == 20
    });
    week.send("building.ordered", json!({ "building": "wall_1" }));
    let mining = &week.state()["skills"]["mining"];
    assert_eq!([&mining["level"], &mining["pending_level"]], [0, 1]);
    week.sleep();
    assert_eq!(week.state()["skills"]["mining"]["level"], 1);
    week.sleep();

    midweek(&stack, &mut || {
        week.send("items.donated", json!({ "item": "stone", "count": 8 }));
        week.sleep();
        week.mine("mine.gold_ore", 1);
        until("the gold is paid for", || {
            !stack
                .sql("SELECT 1 FROM payouts WHERE action = 'mine.gold_ore'")
                .is_empty()
        });
        week.sleep();
    });
    (0..3).for_each(|_| week.sleep());
    until_quiet(&stack);
    drop(sims);
    stack.publish(&week.history.world("clock.advanced", json!({})));

    let state = week.state();
    let goals = [QUEST, "defender", "regular"].map(|goal| &state["goals"][goal]["completions"]);
    assert_eq!(
        json!([goals, state["standing"], state["items"]["stone"]]),
        json!([[1, 1, 1], "well", 10])
    );
    assert_eq!(stack.sql("SELECT count(*), sum(breached), min(attack) FILTER (WHERE night > 1) > 5 FROM town_nights"), ["7|0|t"]);
    assert_eq!(stack.get("/v1/worlds/w/towns/oak")["bank"]["stone"], 8);
    assert_eq!(
        stack.sql("SELECT sum(count) FROM trades WHERE seller = 'ash' AND buyer LIKE 'shop-%'"),
        ["10"]
    );
    assert_eq!(stack.sql("SELECT bool_and(net > 0 AND xp > 0) FROM payouts WHERE player = 'ash' AND action LIKE 'kill.%'"), ["t"]);
    assert_eq!(
        stack.sql(&format!(
            "SELECT count(*) FROM ledger WHERE owner = 'goal:{QUEST}'"
        )),
        ["1"]
    );
    assert_eq!(
        stack.sql("SELECT data FROM events WHERE player = 'ash' AND type = 'request.refused'"),
        [] as [&str; 0]
    );
    stack.assert_ledger_adds_up();
    stack.assert_audits_clean();
}

#[test]
fn a_player_mines_sells_donates_quests_hunts_levels_and_holds_a_town() {
    play_a_week(|_, days| days());
}

#[test]
fn the_same_week_loses_nothing_with_the_town_killed_midway_and_pay_goes_on() {
    play_a_week(|stack, days| {
        stack.without("town", || {
            days();
            let state = stack.get("/v1/worlds/w/players/ash");
            assert_eq!(
                json!([state["unavailable"], state["goals"][QUEST]["status"]]),
                json!([["town"], "active"])
            );
        });
    });
}
