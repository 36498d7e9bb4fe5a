//! Writes events for the world `w`, by script or at random.

use serde_json::{Value, json};
use tollgate_events::Timestamp;

pub(crate) struct History {
    pub lines: Vec<String>,
    pub now: Timestamp,
    seed: u64,
}

impl History {
    /// A `manual` world, created on a Monday at ten in the morning.
    pub(crate) fn new(rules: Value) -> Self {
        let mut history = Self {
            lines: Vec::new(),
            now: "2026-01-05T10:00:00Z".parse().unwrap(),
            seed: 1,
        };
        history.world("world.created", json!({ "seed": 7, "rules": rules }));
        history
    }

    /// The default rules, and one player who has chosen to mine.
    pub(crate) fn with_miner(player: &str) -> Self {
        let mut history = Self::new(json!({}));
        history.add(
            player,
            "profession.selected",
            json!({ "profession": "miner" }),
        );
        history
    }

    /// The company `deep`, whose `boss` owes wages to each of `employees`.
    pub(crate) fn owing_wages(employees: usize) -> Self {
        let mut history = Self::with_miner("boss");
        let capital = json!({ "amount": 100_000, "reason": "capital" });
        history.add("boss", "coins.granted", capital);
        let founding = json!({ "company": "deep", "charter": "miner" });
        history.add("boss", "company.founded", founding);
        for player in (0..employees).map(|number| format!("p{number}")) {
            history.add(
                &player,
                "profession.selected",
                json!({ "profession": "miner" }),
            );
            history.add(&player, "company.joined", json!({ "company": "deep" }));
            history.add(&player, "shift.started", json!({}));
            history.act(&player, "mine.iron_ore");
        }
        history
    }

    /// Twenty players who work, trade and shop, so that almost any lost or repeated event changes a balance.
    pub(crate) fn busy(events: usize) -> Self {
        let mut history = Self::new(json!({ "payout": { "tax": { "rate": "0.05" } } }));
        for player in (0..20).map(|number| format!("p{number}")) {
            history.add(
                &player,
                "coins.granted",
                json!({ "amount": 6000, "reason": "welcome" }),
            );
            history.add(
                &player,
                "profession.selected",
                json!({ "profession": "miner" }),
            );
            history.add(&player, "player.joined", json!({}));
        }
        history.add(
            "p0",
            "company.founded",
            json!({ "company": "deep", "charter": "miner" }),
        );
        history.go_on_to(events);
        history
    }

    /// Lets the players of a [`Self::busy`] world play on.
    pub(crate) fn go_on_to(&mut self, events: usize) {
        while self.lines.len() < events {
            self.add_at_random();
        }
    }

    /// The line that it added.
    pub(crate) fn add(&mut self, player: &str, type_name: &str, data: Value) -> String {
        self.push(json!({ "type": type_name, "player": player, "data": data }))
    }

    pub(crate) fn world(&mut self, type_name: &str, data: Value) -> String {
        self.push(json!({ "type": type_name, "data": data }))
    }

    /// In a normal chunk of its own.
    pub(crate) fn act(&mut self, player: &str, action: &str) -> String {
        let pos = json!({ "x": self.lines.len() * 16, "z": 0 });
        self.add(
            player,
            "action.performed",
            json!({ "action": action, "pos": pos, "zone": "normal" }),
        )
    }

    pub(crate) fn push(&mut self, mut event: Value) -> String {
        event["id"] = json!(format!("e{}", self.lines.len()));
        event["world"] = json!("w");
        event["at"] = json!(self.now);
        self.lines.push(format!("{event}\n"));
        format!("{event}\n")
    }

    pub(crate) fn wait(&mut self, seconds: i64) -> &mut Self {
        self.now = self.now.plus_s(seconds);
        self
    }

    pub(crate) fn last_id(&self) -> String {
        format!("e{}", self.lines.len() - 1)
    }

    pub(crate) fn text(&self) -> String {
        self.lines.concat()
    }

    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        self.seed = self
            .seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 33) % bound
    }

    fn add_at_random(&mut self) {
        let [player, other] = [(); 2].map(|()| format!("p{}", self.below(20)));
        let pause_s = self.below(3);
        let x = self.below(400);
        let amount = 1 + self.below(900);
        self.wait(pause_s as i64);
        match self.below(100) {
            0 => self.add(&player, "company.joined", json!({ "company": "deep" })),
            1 => self.add(&player, "shift.started", json!({})),
            2 => self.add(&player, "payroll.requested", json!({ "company": "deep" })),
            3 => self.add(
                &player,
                "shop.ordered",
                json!({ "item": "booster", "level": 1 }),
            ),
            4 => self.add(
                &player,
                "coins.transferred",
                json!({ "to": other, "amount": amount }),
            ),
            5 => self.add(
                &player,
                "coins.spent",
                json!({ "amount": amount, "reason": "hats" }),
            ),
            6 => self.wait(3600).world("clock.advanced", json!({})),
            7..=11 => self.add(&player, "bed.entered", json!({})),
            12 => self.add(&player, "player.damaged", json!({ "amount": amount % 60 })),
            roll => {
                let action =
                    ["mine.stone", "mine.iron_ore", "mine.gold_ore", "chop.oak"][roll as usize % 4];
                let pos = json!({ "x": x, "y": 40, "z": 0 });
                let tool = if roll % 2 == 0 { "rod" } else { "scythe" };
                let data =
                    json!({ "action": action, "pos": pos, "tool": tool, "night": roll % 3 == 0 });
                self.add(&player, "action.performed", data)
            }
        };
    }
}
