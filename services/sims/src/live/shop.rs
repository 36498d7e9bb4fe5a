//! The sims who keep shops in a region's town.

use serde::{Deserialize, Serialize};
use tollgate_events::{Id, input::Action};

use crate::{
    MINUTE_S, Seconds,
    field::Point,
    link::{EconomyLink, action_at},
    numbered,
    rng::Rng,
};

const SHOPS: i64 = 120;
const WARES: [&str; 8] = [
    "shots",
    "potions",
    "scrolls",
    "arrows",
    "recipes",
    "gemstones",
    "hides",
    "dyes",
];

#[derive(Serialize, Deserialize)]
pub(super) struct Shop {
    pub id: Id,
    pub name: String,
    pub wares: String,
    pub at: Point,
    next_sale_at: Seconds,
}

impl Shop {
    /// The shops follow from the seed alone, so they are the same before anyone has come.
    pub(super) fn all_in(region: &Id, seed: &Id) -> Vec<Self> {
        let mut rng = Rng::new(seed, region);
        let street = format!("shop-{:06x}{:06x}", rng.below(1 << 24), rng.below(1 << 24));
        let shop = |stall| Self {
            id: numbered(&street, stall + 1),
            name: rng.name(),
            wares: (*rng.pick(&WARES)).into(),
            at: Point {
                x: 4 * (stall % 12) - 24,
                z: 4 * (stall / 12) + 8,
            },
            next_sale_at: 0,
        };
        (0..SHOPS).map(shop).collect()
    }

    pub(super) fn open(&mut self, now: Seconds, rng: &mut Rng) {
        self.next_sale_at = now + rng.between(0, 8 * MINUTE_S);
    }

    /// Makes a sale if one is due.
    pub(super) fn trade(&mut self, region: &Id, link: &mut EconomyLink, rng: &mut Rng) {
        let now = link.now();
        if now < self.next_sale_at {
            return;
        }
        self.next_sale_at = now + rng.between(2 * MINUTE_S, 8 * MINUTE_S);
        let sale = Action {
            map: Some(region.clone()),
            region: Some(region.clone()),
            // A shop never moves, and the gate would take that for idling.
            idle_s: Some(Default::default()),
            ..action_at(Id::literal("trade.villager"), self.at.x, self.at.z)
        };
        link.act(&self.id, sale);
    }
}
