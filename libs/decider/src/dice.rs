//! The only randomness in the rules: a keyed hash of the world's seed and the cause.

use tollgate_events::{Amount, Count, Factor, Id, input::WorldCreated};

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Dice([u8; 32]);

impl Dice {
    pub fn of(world: &Id, created: &WorldCreated) -> Self {
        Self::new(created.seed.as_ref().unwrap_or(world))
    }

    pub fn new(seed: &Id) -> Self {
        Self(blake3::derive_key("tollgate world seed", seed.as_bytes()))
    }

    /// A number from 0 to just under `bound`. The same `cause` always gives the same one.
    pub fn below(&self, bound: u64, cause: &[&[u8]]) -> u64 {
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

    /// One of `choices`, by their weights. `None` when no weight is above zero.
    pub fn pick<T>(
        &self,
        mut choices: impl Iterator<Item = (T, Count)> + Clone,
        cause: &[&[u8]],
    ) -> Option<T> {
        let roll = self.below(
            choices.clone().map(|(_, weight)| u64::from(weight.0)).sum(),
            cause,
        );
        let mut reached = 0;
        let picked = choices.find(|(_, weight)| {
            reached += u64::from(weight.0);
            roll < reached
        });
        picked.map(|(choice, _)| choice)
    }

    /// `amount` as a whole number. Its fraction is the chance of one more.
    pub fn round(&self, amount: Amount, cause: &[&[u8]]) -> i128 {
        let one = Amount::whole(1).millionths();
        let fraction = amount.millionths() % one;
        let is_lucky = fraction > 0 && i128::from(self.below(one as u64, cause)) < fraction;
        amount.millionths() / one + i128::from(is_lucky)
    }

    pub fn hits(&self, chance: Factor, cause: &[&[u8]]) -> bool {
        self.below(Factor::ONE.ten_thousandths().into(), cause) < chance.ten_thousandths().into()
    }
}
