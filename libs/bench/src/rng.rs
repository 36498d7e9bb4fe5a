//! Seeded random numbers and ids.

use uuid::Uuid;

/// Gives the same bytes on every run with the same seed.
pub(crate) struct Rng(blake3::OutputReader);

impl Rng {
    pub(crate) fn new(seed: u32) -> Self {
        Self(
            blake3::Hasher::new()
                .update(&seed.to_le_bytes())
                .finalize_xof(),
        )
    }

    pub(crate) fn uuid(&mut self) -> Uuid {
        uuid::Builder::from_random_bytes(self.bytes()).into_uuid()
    }

    pub(crate) fn below(&mut self, bound: u32) -> u32 {
        ((u64::from(u32::from_le_bytes(self.bytes())) * u64::from(bound)) >> 32) as u32
    }

    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.fill(&mut bytes);
        bytes
    }
}
