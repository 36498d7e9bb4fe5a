//! What a resident of the town `oak` does.

use serde_json::{Value, json};
use tollgate_decider::Decider;
use tollgate_town::view::{Query, Topic};

use crate::{Caused, Game, HOUR};

impl Game {
    pub fn settle(&mut self, player: &str) {
        self.send(player, "town.joined", json!({ "town": "oak" }))
            .data("resident.settled");
    }

    pub fn hours(&mut self, hours: i64) -> Caused {
        self.wait(hours * HOUR).world("clock.advanced", json!({}))
    }

    pub fn midnight(&mut self) -> Caused {
        self.hours(24 - self.now.micros() / 1_000_000 / HOUR % 24)
    }

    pub fn read_town(&self, topic: Topic) -> Value {
        Decider::answer(
            &self.pipeline.services.towns,
            &Query {
                world: "w".parse().unwrap(),
                topic,
            },
        )
        .unwrap()
    }

    pub fn town(&self, field: &str) -> Value {
        self.read_town(Topic::Town("oak".parse().unwrap(), 1))[field].clone()
    }

    pub fn give(&mut self, item: &str, count: u32) -> &mut Self {
        self.send(
            "ash",
            "items.granted",
            json!({ "item": item, "count": count }),
        )
        .data("items.moved");
        self
    }

    pub fn bank(&mut self, item: &str, count: u32) -> &mut Self {
        self.give(item, count)
            .send(
                "ash",
                "items.deposited",
                json!({ "item": item, "count": count }),
            )
            .data("items.moved");
        self
    }

    /// With whatever it takes, given for the purpose.
    pub fn build(&mut self, building: &str) -> Caused {
        for item in ["timber", "stone", "scrap", "wire", "circuit_board"] {
            self.give(item, 30);
        }
        let built = self.send("ash", "building.ordered", json!({ "building": building }));
        assert!(!built.has("request.refused"), "{built:?}");
        built
    }

    /// Hex by hex.
    pub fn walk_to(&mut self, q: i64, r: i64) -> &mut Self {
        let goal = tollgate_events::Hex { q, r };
        let mut hex: tollgate_events::Hex =
            serde_json::from_str(&self.ash("hex").to_string()).unwrap();
        while hex != goal {
            hex = hex
                .neighbours()
                .into_iter()
                .min_by_key(|next| next.distance(goal))
                .unwrap();
            self.send("ash", "resident.moved", json!({ "to": hex }))
                .data("resident.arrived");
        }
        self
    }

    pub fn walk_onto(&mut self, hex: &Value) -> &mut Self {
        self.walk_to(hex["q"].as_i64().unwrap(), hex["r"].as_i64().unwrap())
    }

    pub fn vitals(&self) -> Value {
        json!([self.ash("hunger"), self.ash("thirst"), self.ash("ap")])
    }
}
