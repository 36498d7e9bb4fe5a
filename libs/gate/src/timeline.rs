//! What happened when, kept so that an action which arrives late can be priced at its own time.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tollgate_collections::prefetch::fetch;
use tollgate_events::Timestamp;

/// A longer gap is no likelier to be filled, and is mostly the time between two sessions.
const LONGEST_GAP_MS: u64 = 3_600_000;
/// Below this a gap is not worth remembering: one of 10 s after 17 minutes, and one of a minute after 10 hours.
const LEAST_WORTH: u64 = 100;
/// A gap of this length may hold a backlog that is long enough to be idle.
const LONG_GAP_MS: u64 = 120_000;
/// How far from its hint a place is looked for before it is searched for.
const NEAR: usize = 4;

/// Entries in order of time, and in order of arrival where times are equal.
///
/// It cannot keep everything. A backlog belongs in a gap between the entries that did arrive, so thinning keeps
/// what leads up to the longest and latest gaps.
#[derive(Clone)]
pub struct Timeline<T> {
    entries: Vec<Entry<T>>,
}

#[derive(Clone)]
pub struct Entry<T> {
    pub at: Timestamp,
    /// Entries were thinned out from this long before it. That time is no gap.
    thinned_ms: u32,
    pub value: T,
}

/// How many entries a thinning keeps for the gaps under two minutes, and how many for the longer ones.
#[derive(Clone, Copy)]
pub struct Spare {
    pub short: usize,
    pub long: usize,
}

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
        }
    }
}

impl<T> Entry<T> {
    /// Whether the entry before it in the timeline is truly the one before it.
    pub fn follows_directly(&self) -> bool {
        self.thinned_ms == 0
    }

    /// The earliest time at which something is known to have happened since the entry before.
    pub fn busy_from(&self) -> Timestamp {
        Timestamp::from_micros(self.at.micros() - i64::from(self.thinned_ms) * 1000)
    }

    fn note_thinned_from(&mut self, from: Timestamp) {
        let thinned_ms = millis_between(from, self.at).max(1);
        self.thinned_ms = u32::try_from(thinned_ms).unwrap_or(u32::MAX);
    }
}

impl<T> Timeline<T> {
    pub fn entries(&self) -> &[Entry<T>] {
        &self.entries
    }

    pub fn value_mut(&mut self, place: usize) -> &mut T {
        &mut self.entries[place].value
    }

    /// Fetches the last entry.
    pub fn prefetch(&self) {
        self.entries.last().into_iter().for_each(fetch);
    }

    /// How many entries are at `at` or before it.
    pub fn count_until(&self, at: Timestamp) -> usize {
        self.count_until_near(at, self.entries.len())
    }

    /// As [`Self::count_until`], and quick where the answer is `hint` or a little more.
    pub fn count_until_near(&self, at: Timestamp, hint: usize) -> usize {
        let is_in = |entry: &Entry<T>| entry.at <= at;
        let (before, after) = self.entries.split_at(hint);
        if !before.last().is_none_or(is_in) {
            return before.partition_point(is_in);
        }
        let near = after.iter().take(NEAR).position(|entry| !is_in(entry));
        hint + near.unwrap_or_else(|| after.partition_point(is_in))
    }

    /// Returns its place.
    pub fn insert(&mut self, at: Timestamp, value: T) -> usize {
        let place = self.count_until(at);
        let mut entry = Entry {
            at,
            thinned_ms: 0,
            value,
        };
        if let Some(next) = self.entries.get_mut(place)
            && next.busy_from() <= at
        {
            entry.note_thinned_from(next.busy_from());
            // The rest of a backlog will go on from the new entry, so what follows it counts as a gap.
            next.note_thinned_from(next.at);
        }
        if self.entries.len() == self.entries.capacity() {
            // There is one for each player, so doubling would waste too much.
            self.entries.reserve_exact(self.entries.len() / 2 + 2);
        }
        self.entries.insert(place, entry);
        place
    }

    /// Keeps what leads up to the entry at `newest`, to the last one, and to the gaps most worth it, until those
    /// have used up `spare`. `leading_to` gives the places that an action just after an entry looks at.
    pub fn thin(
        &mut self,
        newest: usize,
        mut spare: Spare,
        leading_to: impl Fn(&Self, usize) -> Range<usize>,
    ) {
        let mut is_kept = vec![false; self.entries.len()];
        let mut keep = |end| {
            let flags = &mut is_kept[leading_to(self, end)];
            let more = flags.iter().filter(|is_kept| !**is_kept).count();
            flags.fill(true);
            more
        };
        keep(newest);
        keep(self.entries.len() - 1);
        for end in self.gaps_by_worth(self.entries[newest].at) {
            let length = millis_between(self.entries[end].at, self.entries[end + 1].busy_from());
            let left = if length < LONG_GAP_MS {
                &mut spare.short
            } else {
                &mut spare.long
            };
            if *left > 0 {
                *left = left.saturating_sub(keep(end));
            }
        }
        self.retain(&is_kept);
    }

    /// As [`Self::thin`], where an action looks at one entry only.
    pub fn thin_singly(&mut self, newest: usize, spare: Spare) {
        self.thin(newest, spare, |_, end| end..end + 1);
    }

    /// The place of the entry before each gap, best first. A gap is worth its length squared over its distance.
    fn gaps_by_worth(&self, now: Timestamp) -> impl Iterator<Item = usize> + use<T> {
        let worth = |pair: &[Entry<T>]| {
            let from = pair[0].at;
            let until = pair[1].busy_from();
            let length = millis_between(from, until).min(LONGEST_GAP_MS);
            let distance = millis_between(until, now).max(millis_between(now, from));
            length * length / distance.max(1)
        };
        let gaps = self.entries.windows(2).map(worth).zip(0..);
        let mut gaps: Vec<(u64, usize)> = gaps.filter(|(worth, _)| *worth >= LEAST_WORTH).collect();
        gaps.sort_unstable();
        gaps.into_iter().rev().map(|(_, place)| place)
    }

    fn retain(&mut self, is_kept: &[bool]) {
        let mut is_kept = is_kept.iter();
        let mut thinned_from = None;
        self.entries.retain_mut(|entry| {
            if is_kept.next() != Some(&true) {
                thinned_from.get_or_insert(entry.busy_from());
                return false;
            }
            if let Some(from) = thinned_from.take() {
                entry.note_thinned_from(from);
            }
            true
        });
    }
}

/// 0 if `until` is not the later.
fn millis_between(from: Timestamp, until: Timestamp) -> u64 {
    u64::try_from((until.micros() - from.micros()) / 1000).unwrap_or(0)
}

/// Timelines are most of a snapshot, so each time is packed as the microseconds since the one before.
impl<T: Serialize> Serialize for Timeline<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut last = 0;
        serializer.collect_seq(self.entries.iter().map(|entry| {
            let step = entry.at.micros() - std::mem::replace(&mut last, entry.at.micros());
            (step, entry.thinned_ms, &entry.value)
        }))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Timeline<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut micros = 0_i64;
        let entry = |(step, thinned_ms, value)| {
            micros = micros.wrapping_add(step);
            Entry {
                at: Timestamp::from_micros(micros),
                thinned_ms,
                value,
            }
        };
        let packed = Vec::<(i64, u32, T)>::deserialize(deserializer)?;
        Ok(Self {
            entries: packed.into_iter().map(entry).collect(),
        })
    }
}
