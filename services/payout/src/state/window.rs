use std::{hash::Hash, ops::Range};

use serde::{Deserialize, Serialize};
use tollgate_collections::prefetch::{self, fetch};
use tollgate_events::Map;

/// Up to here, reading the keys through is quicker than hashing one.
const FEW_KEYS: usize = 24;
/// As many as one fetch takes.
const FETCHED_KEYS: usize = 16;

/// Counts some range of a list's entries by key. It remembers the last range, so one that has slid a little is cheap.
///
/// An entry holds its key as a number that this gives it. `number_at` reads that from the entry at a place.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound(deserialize = "K: Deserialize<'de> + Eq + Hash"))]
pub(super) struct Window<K> {
    range: Range<usize>,
    /// In `range`. A key's number is its place here, so one stays at zero until [`Self::renumber`].
    counts: Map<K, u32>,
}

impl<K> Default for Window<K> {
    fn default() -> Self {
        Self {
            range: 0..0,
            counts: Map::default(),
        }
    }
}

impl<K: Eq + Hash> Window<K> {
    pub(super) fn prefetch(&self) {
        fetch(&self.counts.as_slice()[self.counts.len().saturating_sub(FETCHED_KEYS)..]);
    }

    pub(super) fn has_many_keys(&self) -> bool {
        self.counts.len() > FEW_KEYS
    }

    /// For each window: a key that it will be asked for, and the number of one that is soon to leave.
    pub(super) fn prefetch_keys<'a>(asked: impl Iterator<Item = (&'a Self, impl Hash, u32)>)
    where
        K: 'a,
    {
        prefetch::entries(asked.map(|(window, key, leaving)| {
            window.key(leaving).into_iter().for_each(fetch);
            (&window.counts, key)
        }));
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    pub(super) fn key(&self, number: u32) -> Option<&K> {
        self.counts.get_index(number as usize).map(|(key, _)| key)
    }

    fn number_of(&self, key: &K) -> Option<u32> {
        let place = if self.has_many_keys() {
            self.counts.get_index_of(key)
        } else {
            self.counts.keys().rposition(|known| known == key)
        };
        place.map(|place| place as u32)
    }

    pub(super) fn count(
        &self,
        key: &K,
        range: Range<usize>,
        number_at: impl Fn(usize) -> u32,
    ) -> u32 {
        let Some(number) = self.number_of(key) else {
            return 0;
        };
        let among = |ranges: [Range<usize>; 2]| {
            let places = ranges.into_iter().flatten();
            places.filter(|place| number_at(*place) == number).count() as u32
        };
        self.counts[number as usize] + among(outside(&range, &self.range))
            - among(outside(&self.range, &range))
    }

    /// Moves to `range`, and counts one more entry, which the caller then inserts at its end. Returns the key's number.
    pub(super) fn push(
        &mut self,
        key: K,
        range: Range<usize>,
        number_at: impl Fn(usize) -> u32,
    ) -> u32 {
        for place in outside(&range, &self.range).into_iter().flatten() {
            self.counts[number_at(place) as usize] += 1;
        }
        for place in outside(&self.range, &range).into_iter().flatten() {
            self.counts[number_at(place) as usize] -= 1;
        }
        let known = self.number_of(&key);
        let number = known.unwrap_or_else(|| self.counts.insert_full(key, 0).0 as u32);
        self.counts[number as usize] += 1;
        self.range = range.start..range.end + 1;
        number
    }

    /// Follows a thinning that left its range whole, ending at `end`. It drops the keys that are not among `numbers`,
    /// and returns the new number for each old one.
    pub(super) fn renumber(&mut self, end: usize, numbers: impl Iterator<Item = u32>) -> Vec<u32> {
        self.range = end - self.range.len()..end;
        let mut is_used = vec![false; self.counts.len()];
        numbers.for_each(|number| is_used[number as usize] = true);
        let mut kept = 0;
        let mut new_numbers = Vec::with_capacity(is_used.len());
        self.counts.retain(|_, _| {
            let stays = is_used[new_numbers.len()];
            new_numbers.push(kept);
            kept += u32::from(stays);
            stays
        });
        new_numbers
    }
}

/// The parts of `range` before and after `other`.
fn outside(range: &Range<usize>, other: &Range<usize>) -> [Range<usize>; 2] {
    [
        range.start..range.end.min(other.start),
        range.start.max(other.end)..range.end,
    ]
}
