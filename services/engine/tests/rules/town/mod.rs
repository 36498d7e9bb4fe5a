mod building;
mod conservation;
mod forecast;
mod hordes;
mod map;
mod siege;
mod vitals;

use serde_json::{Value, json};
use tollgate_engine::Decider;
use tollgate_town::view::{Query, Topic};

use crate::game::{Caused, Game, HOUR};

const NO_HORDES: &str = "town.hordes.spawn_chance = 0\ntown.relays.chance = 0";
/// Nothing threatens the town or its residents, so that a test can watch one thing for many nights.
const CALM: &str =
    "town.founding.defence = 1000\ntown.power.drain = 0\ntown.vitals = { hourly = false, max_ap = 1000 }
                    town.toll = { hunger = 0, thirst = 0 }";

/// `ash` lives in `oak`, founded at ten in the morning. Each book is laid on the one before.
fn oak(books: &[&str]) -> Game {
    let mut game = Game::with(NO_HORDES);
    books.iter().for_each(|book| drop(game.publish(book)));
    game.send("ash", "town.founded", json!({ "town": "oak" }));
    game.settle("ash");
    game
}

impl Game {
    fn settle(&mut self, player: &str) {
        self.send(player, "town.joined", json!({ "town": "oak" }))
            .data("resident.settled");
    }

    fn hours(&mut self, hours: i64) -> Caused {
        self.wait(hours * HOUR).world("clock.advanced", json!({}))
    }

    fn midnight(&mut self) -> Caused {
        self.hours(24 - self.now.micros() / 1_000_000 / HOUR % 24)
    }

    fn read_town(&self, topic: Topic) -> Value {
        Decider::answer(
            &self.pipeline.services.towns,
            &Query {
                world: "w".parse().unwrap(),
                topic,
            },
        )
        .unwrap()
    }

    fn town(&self, field: &str) -> Value {
        self.read_town(Topic::Town("oak".parse().unwrap(), 1))[field].clone()
    }

    fn give(&mut self, item: &str, count: u32) -> &mut Self {
        self.send(
            "ash",
            "items.granted",
            json!({ "item": item, "count": count }),
        )
        .data("items.moved");
        self
    }

    fn bank(&mut self, item: &str, count: u32) -> &mut Self {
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
    fn build(&mut self, building: &str) -> Caused {
        for item in ["timber", "stone", "scrap", "wire", "circuit_board"] {
            self.give(item, 30);
        }
        let built = self.send("ash", "building.ordered", json!({ "building": building }));
        assert!(!built.has("request.refused"), "{built:?}");
        built
    }

    /// Hex by hex.
    fn walk_to(&mut self, q: i64, r: i64) -> &mut Self {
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

    fn walk_onto(&mut self, hex: &Value) -> &mut Self {
        self.walk_to(hex["q"].as_i64().unwrap(), hex["r"].as_i64().unwrap())
    }

    fn vitals(&self) -> Value {
        json!([self.ash("hunger"), self.ash("thirst"), self.ash("ap")])
    }
}
