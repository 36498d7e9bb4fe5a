//! What tires, hurts or trains `ash`.

use serde_json::json;

use crate::{Caused, Game};

impl Game {
    pub fn swing(&mut self, tool: &str) -> Caused {
        self.act_with("mine.stone", json!({ "tool": tool }))
    }

    /// With no XP, and so no level-up to refill it.
    pub fn tire(&mut self, energy: u32) -> &mut Self {
        (0..energy).for_each(|_| {
            drop(self.act_with("mine.stone", json!({ "tool": "hoe", "failed": true })))
        });
        self
    }

    pub fn hurt(&mut self, amount: u32) -> Caused {
        self.send("ash", "player.damaged", json!({ "amount": amount }))
    }

    pub fn pick(&mut self, perk: &str) -> &mut Self {
        self.send("ash", "perk.selected", json!({ "perk": perk }))
            .data("perk.gained");
        self
    }
}
