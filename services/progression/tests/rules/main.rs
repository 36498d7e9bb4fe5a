//! The progression rules as scenarios: events go into the pipeline that `eval` runs, and what they cause is checked.
#![cfg(test)]

mod boards;
mod calc;
mod gate;
mod guild;
mod night;
mod perks;
mod presets;
mod profiles;
mod realm;
mod valley;

use serde_json::json;
use tollgate_testkit::Game;

const VALLEY_LEVELS: [u64; 10] = [100, 380, 770, 1300, 2150, 3300, 4800, 6900, 10_000, 15_000];

/// `ash` is connected, with this level applied and full energy.
fn valley_at(skill: &str, level: usize) -> Game {
    let mut game = Game::working(&["miner"]);
    if level > 0 {
        game.train(skill, VALLEY_LEVELS[level - 1]);
        game.night();
    }
    game.send("ash", "player.joined", json!({}));
    game
}

fn valley() -> Game {
    valley_at("mining", 0)
}

fn realm() -> Game {
    Game::with("progression.preset = 'realm'").hiring("ash", &["miner", "weaponsmith"])
}
