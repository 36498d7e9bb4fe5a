//! The town rules as scenarios: events go into the pipeline that `eval` runs, and what they cause is checked.
#![cfg(test)]

mod building;
mod conservation;
mod forecast;
mod hordes;
mod map;
mod siege;
mod vitals;

use serde_json::json;
use tollgate_testkit::Game;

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
