//! The only randomness in the rules: a keyed hash of the world's seed and the cause.

use tollgate_events::{Factor, Id};

pub(crate) struct Dice([u8; 32]);

impl Dice {
    pub(crate) fn new(seed: &Id) -> Self {
        Self(blake3::derive_key("tollgate world seed", seed.as_bytes()))
    }

    /// A number from 0 to just under `bound`. The same `cause` always gives the same one.
    pub(crate) fn below(&self, bound: u64, cause: &[&[u8]]) -> u64 {
        let mut message = Vec::with_capacity(128);
        for part in cause {
            message.extend_from_slice(&(part.len() as u32).to_le_bytes());
            message.extend_from_slice(part);
        }
        let mut first = [0; 8];
        first.copy_from_slice(&blake3::keyed_hash(&self.0, &message).as_bytes()[..8]);
        // Scaling is spelt out here because a library's sampling may change between releases.
        ((u128::from(u64::from_le_bytes(first)) * u128::from(bound)) >> 64) as u64
    }

    pub(crate) fn hits(&self, chance: Factor, cause: &[&[u8]]) -> bool {
        self.below(Factor::ONE.ten_thousandths().into(), cause) < chance.ten_thousandths().into()
    }
}
