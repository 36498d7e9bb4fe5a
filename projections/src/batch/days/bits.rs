//! A set of small numbers.

use serde::{Deserialize, Serialize};

/// A bit for each number, up to the largest that is in it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Bits(Vec<u64>);

impl Bits {
    pub(super) fn insert(&mut self, number: u16) {
        let word = usize::from(number / 64);
        if self.0.len() <= word {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (number % 64);
    }

    pub(super) fn count(&self) -> i32 {
        self.0.iter().map(|word| word.count_ones() as i32).sum()
    }

    /// Eight numbers to a byte, the lowest first.
    pub(super) fn to_bytes(&self, length: usize) -> Vec<u8> {
        let mut bytes = Vec::from_iter(self.0.iter().flat_map(|word| word.to_le_bytes()));
        bytes.resize(length, 0);
        bytes
    }
}
