//! Counts a day's steps from block to block, and how many different blocks and steps there were.
//!
//! On a route each block leads to the same next one, so there are about as many different steps as blocks. Someone who
//! roams a small field takes many more. Both are counted as the bits that they hash to, which takes a fixed room.

use serde::{Deserialize, Serialize};
use tollgate_events::input::Position;

use super::bits::Bits;

/// The view `suspected_farmers` has this number too.
const BITS: u64 = 1024;

/// The hash of a block.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Place(u32);

impl Place {
    pub(super) fn of(pos: &Position) -> Self {
        let block = [pos.x, pos.y.unwrap_or_default(), pos.z].map(|axis| axis.floor() as u64);
        Self(block.into_iter().fold(0, |hash, axis| mix(hash ^ axis)) as u32)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Route {
    last: Option<Place>,
    pub steps: u32,
    pub place_bits: Bits,
    pub step_bits: Bits,
}

impl Route {
    pub(super) fn add(&mut self, place: Place) {
        // Staying on one block is the dampers' business.
        let Some(last) = self.last.replace(place).filter(|last| *last != place) else {
            return;
        };
        self.steps = self.steps.saturating_add(1);
        let step = u64::from(last.0) << 32 | u64::from(place.0);
        self.place_bits.insert((u64::from(place.0) % BITS) as u16);
        self.step_bits.insert((mix(step) % BITS) as u16);
    }
}

/// SplitMix64's. Stored rows depend on it, so it cannot be a library's hash, which may change.
pub(super) fn mix(number: u64) -> u64 {
    let number = number.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let number = (number ^ (number >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ (number >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ (number >> 31)
}
