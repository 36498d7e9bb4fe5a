//! Random play with sims, two currencies, imports, a company, a market, a group, fines, late events and reversals.

use serde_json::{Value, json};

use crate::harness::history::History;

pub(crate) const PLAYERS: u64 = 13;
pub(super) const CURRENCIES: [&str; 2] = ["coin", "relic_coin"];
pub(super) const ZONE: &str = "Asia/Kathmandu";

pub(crate) struct Play {
    pub world: String,
    history: History,
    /// The ids of the events that may have moved money.
    reversible: Vec<String>,
    state: u64,
}

impl Play {
    pub(crate) fn new(seed: u64, events: usize) -> Self {
        let shared = json!({ "payout": { "shared_wallet": "farm" } });
        let mut rules = json!({
            "payout": { "tax": { "rate": "0.05" } },
            "items": { "iron": {} },
            "market": { "fee": "0.1" },
        });
        if seed % 3 == 1 {
            rules["payout"]["shared_wallet"] = json!("farm");
        }
        let mut play = Self {
            world: format!("seed-{seed}"),
            history: History::new(rules),
            reversible: Vec::new(),
            state: seed,
        };
        play.move_in();
        while play.history.lines.len() < events {
            if seed % 3 == 2 && play.history.lines.len() == events / 2 {
                play.history
                    .world("rules.published", json!({ "rules": shared }));
            }
            play.add_at_random();
        }
        play
    }

    pub(crate) fn piece(&self, piece: usize, pieces: usize) -> String {
        let lines = &self.history.lines;
        lines[piece * lines.len() / pieces..(piece + 1) * lines.len() / pieces]
            .concat()
            .replace(r#""world":"w""#, &format!(r#""world":"{}""#, self.world))
            .replace(r#""seed":7"#, &format!(r#""seed":7,"zone":"{ZONE}""#))
    }

    fn move_in(&mut self) {
        for number in 0..PLAYERS {
            let player = &format!("p{number}");
            let relics = json!({ "relic_coin": self.below(3) });
            let import = match number % 4 {
                0 => json!({ "balance": 9000, "balances": relics }),
                1 => json!({ "balance": -300, "balances": { "relic_coin": -2 } }),
                _ => json!({}),
            };
            let history = &mut self.history;
            history.add(player, "player.imported", import);
            history.add(player, "player.joined", json!({ "sim": number % 3 == 2 }));
            history.add(
                player,
                "profession.selected",
                json!({ "profession": "miner" }),
            );
            history.add(
                player,
                "player.imported",
                json!({ "items": { "iron": 30 } }),
            );
        }
        let history = &mut self.history;
        history.add("p0", "group.founded", json!({ "group": "guild" }));
        for member in (1..PLAYERS).map(|number| format!("p{number}")) {
            let membership = json!({ "group": "guild", "member": member });
            history.add("p0", "member.added", membership);
        }
        let founding = json!({ "company": "deep", "charter": "miner" });
        self.history.add("p0", "company.founded", founding);
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) % bound
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// Adds one line.
    fn add_at_random(&mut self) {
        let [player, other] = [(); 2].map(|()| format!("p{}", self.below(PLAYERS)));
        let (currency, amount) = match self.below(4) {
            0 => (CURRENCIES[1], 1 + self.below(3)),
            _ => (CURRENCIES[0], 1 + self.below(1500)),
        };
        let reason = self.pick(&["quest", "sell"]);
        let coins = json!({ "amount": amount, "currency": currency, "reason": reason });
        let company = json!({ "company": "deep" });
        self.history.wait(20);
        match self.below(125) {
            0..2 => drop(
                self.history
                    .wait(6 * 3600)
                    .world("clock.advanced", json!({})),
            ),
            2..12 => self.reverse(),
            12..14 => {
                let sim = self.below(2) == 0;
                self.history
                    .add(&player, "player.joined", json!({ "sim": sim }));
            }
            14..17 => drop(self.history.add(&player, "company.joined", company)),
            17..22 => drop(self.history.add(&player, "shift.started", json!({}))),
            22 => drop(self.history.add(&player, "payroll.requested", company)),
            23..26 => drop(self.history.add(&player, "bed.entered", json!({}))),
            26 => self.add_move(&player, "player.knocked_out", json!({ "in_mines": true })),
            27..39 => self.add_move(&player, "coins.granted", coins),
            39..49 => self.add_move(&player, "coins.spent", coins),
            49..59 => {
                let gift = json!({ "to": other, "amount": amount, "currency": currency });
                self.add_move(&player, "coins.transferred", gift);
            }
            59..65 => {
                let item = self.pick(&["relic_coin", "sell_relic_coin", "chunk_reveal_token"]);
                self.add_move(&player, "shop.ordered", json!({ "item": item }));
            }
            100..117 => {
                let side = self.pick(&["buy", "sell"]);
                let order = json!({
                    "side": side, "item": "iron", "count": 1 + self.below(3), "price": amount.div_ceil(10),
                    "currency": currency, "duration_s": 86_400,
                });
                self.add_move(&player, "order.placed", order);
            }
            117..119 => {
                let lot = json!({ "amount": amount, "currency": currency });
                let hold = json!({ "reason": "bail", "lots": [lot] });
                self.add_move(&player, "hold.requested", hold);
            }
            119.. => self.add_group_move(&player, amount, currency),
            _ => {
                let action = self.pick(&["mine.stone", "mine.iron_ore", "mine.gold_ore"]);
                let pos = json!({ "x": self.below(4000), "z": 0 });
                self.add_move(
                    &player,
                    "action.performed",
                    json!({ "action": action, "pos": pos }),
                );
            }
        }
    }

    fn add_group_move(&mut self, player: &str, amount: u64, currency: &str) {
        let own = json!({ "kind": "player", "owner": player });
        let guild = json!({ "kind": "group", "owner": "guild" });
        let game = json!({ "kind": "system", "owner": "game" });
        let (sender, reason, from, to) = match self.below(4) {
            0 => (player, "deposit", own, guild),
            1 => (player, "bounty", game, guild),
            2 => ("p0", "share", guild, own),
            _ => ("p0", "upkeep", guild, game),
        };
        let entry = json!({ "from": from, "to": to, "amount": amount, "currency": currency });
        let transaction = json!({ "reason": reason, "moves": [entry] });
        self.add_move(sender, "transaction.requested", transaction);
    }

    /// One in eight is up to a day late.
    fn add_move(&mut self, player: &str, type_name: &str, data: Value) {
        let late_s = match self.below(8) {
            0 => self.below(86_400) as i64,
            _ => 0,
        };
        self.reversible
            .push(format!("e{}", self.history.lines.len()));
        self.history.wait(-late_s).add(player, type_name, data);
        self.history.wait(late_s);
    }

    fn reverse(&mut self) {
        if !self.reversible.is_empty() {
            let place = self.below(self.reversible.len() as u64) as usize;
            let event = self.reversible.swap_remove(place);
            let reversal = json!({ "event": event, "reason": "test" });
            self.history.world("reversal.ordered", reversal);
        }
    }
}
