mod calc;
mod guild;
mod night;
mod perks;
mod presets;
mod profiles;
mod realm;
mod valley;

use serde_json::json;

use crate::game::{Caused, Game};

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

impl Game {
    fn swing(&mut self, tool: &str) -> Caused {
        self.act_with("mine.stone", json!({ "tool": tool }))
    }

    /// With no XP, and so no level-up to refill it.
    fn tire(&mut self, energy: u32) -> &mut Self {
        (0..energy).for_each(|_| {
            drop(self.act_with("mine.stone", json!({ "tool": "hoe", "failed": true })))
        });
        self
    }

    fn hurt(&mut self, amount: u32) -> Caused {
        self.send("ash", "player.damaged", json!({ "amount": amount }))
    }

    fn pick(&mut self, perk: &str) -> &mut Self {
        self.send("ash", "perk.selected", json!({ "perk": perk }))
            .data("perk.gained");
        self
    }
}
