//! Errands in town. Every purchase is a real spend, and no sim buys more than its wallet holds.

use tollgate_events::Amount;

use super::{Group, Scene, support::BUFF_S};
use crate::{
    hunters::{Hunter, MAX_POTIONS, MAX_SHOTS, Wealth, grade},
    link::EconomyLink,
};

const SCROLL_PRICE: Amount = Amount::whole(150);
/// Up to this level, a starting village buffs a sim for nothing.
const NEWBIE_LEVEL: u32 = 24;

impl Group {
    /// Runs the errands, and returns what was done in one line.
    pub(crate) fn restock(&mut self, scene: &mut Scene) -> String {
        let now = scene.link.now();
        let link = &mut *scene.link;
        let mut shots = 0;
        let mut potions = 0;
        let mut scrolls = 0;
        let mut skills = 0;
        let mut buffs = 0;
        self.restocked_at = now;
        for sim in &mut self.members {
            sim.refresh();
            let shot_price = Amount::from_millionths(200_000 + 100_000 * grade(sim.level) as i128);
            let bought = buy(link, sim, MAX_SHOTS - sim.shots, shot_price, "shots");
            sim.shots += bought;
            shots += bought;
            if let Some((_, _, price)) = sim.wealth.potion() {
                let bought = buy(
                    link,
                    sim,
                    MAX_POTIONS - sim.potions,
                    Amount::whole(price),
                    "potions",
                );
                sim.potions += bought;
                potions += bought;
            }
            let wanted = u32::from(sim.wealth != Wealth::Poor && sim.scrolls == 0);
            let bought = buy(link, sim, wanted, SCROLL_PRICE, "scrolls");
            sim.scrolls += bought;
            scrolls += bought;
            if scene.terrain.has_trainer {
                let price = Amount::whole(15).times(sim.level);
                let bought = buy(link, sim, sim.level - sim.trained, price, "skills");
                sim.trained += bought;
                skills += bought;
            }
            if scene.terrain.is_starting && sim.level <= NEWBIE_LEVEL {
                sim.buffed_until = now + BUFF_S;
                buffs += 1;
            }
        }
        let errands = [
            (shots, "shot"),
            (potions, "potion"),
            (scrolls, "resurrection scroll"),
            (skills, "skill"),
            (buffs, "newbie buff"),
        ];
        let counted = |(count, what): (u32, &str)| {
            format!("{count} {what}{}", if count == 1 { "" } else { "s" })
        };
        let got: Vec<_> = errands
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(counted)
            .collect();
        match got.is_empty() {
            true => "We rested, and bought nothing.".into(),
            false => format!("Restocked: {}.", got.join(", ")),
        }
    }
}

/// Buys as many of `wanted` as the sim can afford, and returns how many.
fn buy(
    link: &mut EconomyLink,
    sim: &Hunter,
    wanted: u32,
    price: Amount,
    what: &'static str,
) -> u32 {
    let count =
        (link.balance(&sim.id).millionths() / price.millionths()).clamp(0, wanted.into()) as u32;
    if link.spend(&sim.id, price.times(count), what) {
        count
    } else {
        0
    }
}
