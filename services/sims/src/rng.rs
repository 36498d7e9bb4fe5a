//! A seeded random number generator. It is written out here because a library's output may change
//! between releases.

use serde::{Deserialize, Serialize};
use tollgate_decider::Dice;
use tollgate_events::Id;

use crate::Seconds;

/// SplitMix64. Sims roll far too often for a keyed hash each time.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Rng(u64);

const FIRST_SYLLABLES: [&str; 20] = [
    "Al", "Bren", "Cor", "Dra", "El", "Fen", "Gal", "Hal", "Is", "Jor", "Kel", "Lun", "Mor", "Nel",
    "Or", "Pel", "Ros", "Syl", "Tor", "Vey",
];
const MIDDLE_SYLLABLES: [&str; 8] = ["", "a", "e", "i", "o", "an", "er", "il"];
const LAST_SYLLABLES: [&str; 12] = [
    "dor", "wyn", "ric", "na", "mir", "th", "via", "gar", "ssa", "lo", "nd", "ra",
];

impl Rng {
    pub(crate) fn new(seed: &Id, purpose: &str) -> Self {
        Self(Dice::new(seed).below(u64::MAX, &[b"sims", purpose.as_bytes()]))
    }

    /// From 0 to just under `bound`.
    pub(crate) fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((((mixed ^ (mixed >> 31)) >> 32) * u64::from(bound)) >> 32) as u32
    }

    /// From `low` to `high`, both included.
    pub(crate) fn between(&mut self, low: Seconds, high: Seconds) -> Seconds {
        assert!(low <= high);
        low + i64::from(self.below((high - low + 1) as u32))
    }

    pub(crate) fn percent(&mut self, chance: u32) -> bool {
        self.below(100) < chance
    }

    /// `choices` must not be empty.
    pub(crate) fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len() as u32) as usize]
    }

    /// `None` when no weight is above zero.
    pub(crate) fn weighted<'a, T>(
        &mut self,
        choices: &'a [T],
        weight: impl Fn(&T) -> u32,
    ) -> Option<&'a T> {
        let roll = self.below(choices.iter().map(&weight).sum());
        let mut reached = 0;
        choices.iter().find(|choice| {
            reached += weight(choice);
            roll < reached
        })
    }

    pub(crate) fn name(&mut self) -> String {
        [
            *self.pick(&FIRST_SYLLABLES),
            *self.pick(&MIDDLE_SYLLABLES),
            *self.pick(&LAST_SYLLABLES),
        ]
        .concat()
    }
}
