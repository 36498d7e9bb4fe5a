use std::{collections::VecDeque, hash::Hash};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use tollgate_collections::prefetch::fetch;
use tollgate_events::{Count, Map, Timestamp};

/// Up to here, reading the keys through is quicker than hashing one.
const FEW_KEYS: usize = 24;
const FIRST_SWEEP_KEYS: usize = 8;

/// One player's recent paid actions, counted by some key. Their times never run backwards.
pub(crate) struct Window<K> {
    /// Each with the place of its key in `counts`.
    entries: VecDeque<(Timestamp, usize)>,
    /// A key stays at zero until the next sweep, so that places hold.
    counts: Map<K, u32>,
    sweep_at: usize,
}

impl<K> Default for Window<K> {
    fn default() -> Self {
        Self {
            entries: VecDeque::new(),
            counts: Map::default(),
            sweep_at: FIRST_SWEEP_KEYS,
        }
    }
}

impl<K: Eq + Hash> Window<K> {
    pub(super) fn prefetch(&self) {
        self.entries
            .front()
            .into_iter()
            .chain(self.entries.back())
            .for_each(fetch);
        fetch(self.counts.as_slice());
    }

    pub(crate) fn count(&self, key: &K, window_s: Count, now: Timestamp) -> u32 {
        let expired = self
            .entries
            .iter()
            .take_while(|(at, _)| !at.is_within(window_s, now));
        let Some(place) = self.place_of(key) else {
            return 0;
        };
        self.counts[place] - expired.filter(|(_, its_place)| *its_place == place).count() as u32
    }

    pub(crate) fn record(&mut self, key: K, window_s: Count, now: Timestamp) {
        while self
            .entries
            .front()
            .is_some_and(|(at, _)| !at.is_within(window_s, now))
            && let Some((_, place)) = self.entries.pop_front()
        {
            self.counts[place] -= 1;
        }
        let place = self.place_of(&key).unwrap_or_else(|| {
            self.sweep();
            self.counts.insert_full(key, 0).0
        });
        debug_assert!(
            self.entries.back().is_none_or(|(last, _)| *last <= now),
            "a player's time never runs backwards"
        );
        self.counts[place] += 1;
        self.entries.push_back((now, place));
    }

    fn place_of(&self, key: &K) -> Option<usize> {
        if self.counts.len() <= FEW_KEYS {
            return self.counts.keys().rposition(|known| known == key);
        }
        self.counts.get_index_of(key)
    }

    fn sweep(&mut self) {
        if self.counts.len() < self.sweep_at {
            return;
        }
        let mut kept = 0;
        let mut new_places = Vec::with_capacity(self.counts.len());
        self.counts.retain(|_, count| {
            new_places.push(kept);
            kept += usize::from(*count > 0);
            *count > 0
        });
        self.entries
            .iter_mut()
            .for_each(|(_, place)| *place = new_places[*place]);
        self.sweep_at = FIRST_SWEEP_KEYS.max(2 * kept);
    }
}

/// Windows are most of a snapshot, so each time is packed as the microseconds since the one before.
impl<K: Serialize> Serialize for Window<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut last = 0;
        let step = |(at, place): &(Timestamp, usize)| {
            (
                at.micros() - std::mem::replace(&mut last, at.micros()),
                *place,
            )
        };
        (
            Vec::from_iter(self.counts.keys()),
            Vec::from_iter(self.entries.iter().map(step)),
        )
            .serialize(serializer)
    }
}

impl<'de, K: Deserialize<'de> + Eq + Hash> Deserialize<'de> for Window<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (keys, steps) = <(Vec<K>, Vec<(i64, usize)>)>::deserialize(deserializer)?;
        let counts = keys.into_iter().map(|key| (key, 0)).collect();
        let mut window = Self {
            counts,
            entries: VecDeque::with_capacity(steps.len()),
            ..Self::default()
        };
        let mut at = 0_i64;
        for (step, place) in steps {
            *window
                .counts
                .get_index_mut(place)
                .ok_or_else(|| D::Error::custom("a window lacks a key"))?
                .1 += 1;
            at = at.wrapping_add(step);
            window
                .entries
                .push_back((Timestamp::from_micros(at), place));
        }
        Ok(window)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_counts_as_a_plain_list_would_through_sweeps_and_snapshots() {
        let mut window = Window::default();
        let mut list = Vec::new();
        let window_s = Count(60);
        for step in 0..3000_u32 {
            // Stretches of few keys and of many.
            let key = step / 40 + step * step % if step / 500 % 2 == 0 { 3 } else { 41 };
            let now = Timestamp::default().plus_s(step + step / 700 * 100);
            let is_counted =
                |(at, known): &&(Timestamp, u32)| *known == key && at.is_within(window_s, now);
            assert_eq!(
                window.count(&key, window_s, now) as usize,
                list.iter().filter(is_counted).count()
            );
            window.record(key, window_s, now);
            list.push((now, key));
            assert!(window.counts.len() <= 2 * 60);
            if step % 333 == 0 {
                window = serde_json::from_str(&tollgate_events::to_json(&window)).unwrap();
            }
        }
    }
}
