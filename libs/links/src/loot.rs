//! `[loot]`: what a draw gives, and the odds of it.

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_decider::{Dice, sections};
use tollgate_events::{Amount, Count, Id, Map, Text, derived::LootDrawn, is_default};

use crate::Reward;

/// A chance of one, where odds are worked out. The product of two still fits.
const WHOLE: u128 = 1_000_000_000_000_000_000;

sections! {
    pub struct LootTable {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub name: Option<Text>,
        pub entries: Map<Id, LootEntry>,
        /// No player goes this many draws without one that is `rare`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub pity: Option<Count>,
    }

    pub struct LootEntry {
        /// Its share of the draws is its share of all the weights.
        pub weight: Count,
        #[serde(default, skip_serializing_if = "is_default")]
        pub rare: bool,
        /// Left out, the entry gives nothing.
        #[serde(default, skip_serializing_if = "is_default")]
        pub reward: Reward,
    }
}

/// Of one entry, from 0 to 1 and to the nearest millionth.
#[derive(Serialize, JsonSchema)]
pub struct Odds<'a> {
    pub entry: &'a Id,
    pub weight: Count,
    pub rare: bool,
    /// In a draw that the pity count does not decide.
    pub chance: Amount,
    /// Its share of all a player's draws in the long run, with the pity count.
    pub overall: Amount,
    pub reward: &'a Reward,
}

impl LootTable {
    /// A player's next draw, after so many `draws` and `misses`. No event's id goes into it, so no sender can choose it.
    pub fn draw(&self, id: &Id, dice: &Dice, player: &Id, draws: u64, misses: u32) -> LootDrawn {
        let pity = self.pity.is_some_and(|pity| misses + 1 >= pity.0);
        let choices = (self.entries.iter())
            .filter(|(_, entry)| entry.rare || !pity)
            .map(|choice| (choice, choice.1.weight));
        let cause = [
            b"loot",
            id.as_bytes(),
            player.as_bytes(),
            &draws.to_le_bytes(),
        ];
        let (name, entry) = dice
            .pick(choices, &cause)
            .expect("a book is checked for a weight, and for a rare one with a pity count");
        LootDrawn {
            table: id.clone(),
            entry: name.clone(),
            draw: draws + 1,
            misses: if entry.rare {
                0
            } else {
                misses.saturating_add(1)
            },
            pity,
        }
    }

    pub fn odds(&self) -> Vec<Odds<'_>> {
        let rare = self.weight_of(true);
        let all = rare + self.weight_of(false);
        let rare_share = self.rare_share(rare * WHOLE / all);
        let rounded = |chance: u128| {
            let millionth = WHOLE / 1_000_000;
            Amount::from_millionths(((chance + millionth / 2) / millionth) as i128)
        };
        let entries = self.entries.iter().map(|(id, entry)| {
            let weight = u128::from(entry.weight.0);
            let (share, among) = match entry.rare {
                true => (rare_share, rare),
                false => (WHOLE - rare_share, all - rare),
            };
            Odds {
                entry: id,
                weight: entry.weight,
                rare: entry.rare,
                chance: rounded(weight * WHOLE / all),
                overall: rounded((share * weight).checked_div(among).unwrap_or(0)),
                reward: &entry.reward,
            }
        });
        entries.collect()
    }

    /// Of the entries that are rare, or of those that are not.
    pub fn weight_of(&self, rare: bool) -> u128 {
        let entries = self.entries.values().filter(|entry| entry.rare == rare);
        entries.map(|entry| u128::from(entry.weight.0)).sum()
    }

    /// One over the mean number of draws that it takes to get a rare entry, whose plain chance is `chance`.
    fn rare_share(&self, chance: u128) -> u128 {
        let Some(pity) = self.pity else { return chance };
        let mut still_missing = WHOLE;
        let mut mean_draws = 0;
        for _ in 0..pity.0 {
            mean_draws += still_missing;
            still_missing = still_missing * (WHOLE - chance) / WHOLE;
        }
        WHOLE * WHOLE / mean_draws
    }
}
