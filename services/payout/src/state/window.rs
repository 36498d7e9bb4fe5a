use std::{collections::VecDeque, hash::Hash};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tollgate_events::{Count, Lookup, Timestamp};

/// One player's recent paid actions, counted by some key. Their times never run backwards.
pub(crate) struct Window<K> {
    entries: VecDeque<(Timestamp, K)>,
    counts: Lookup<K, u32>,
}

impl<K> Default for Window<K> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), counts: Lookup::default() }
    }
}

impl<K: Clone + Eq + Hash> Window<K> {
    pub(crate) fn count(&self, key: &K, window_s: Count, now: Timestamp) -> u32 {
        let Some(held) = self.counts.get(key) else { return 0 };
        let expired = self.entries.iter().take_while(|(at, _)| !at.is_within(window_s, now));
        held - expired.filter(|(_, expired_key)| expired_key == key).count() as u32
    }

    pub(crate) fn record(&mut self, key: K, window_s: Count, now: Timestamp) {
        while self.entries.front().is_some_and(|(at, _)| !at.is_within(window_s, now))
            && let Some((_, expired)) = self.entries.pop_front()
        {
            match self.counts.get_mut(&expired) {
                Some(count) if *count > 1 => *count -= 1,
                _ => drop(self.counts.remove(&expired)),
            }
        }
        *self.counts.entry(key.clone()).or_default() += 1;
        self.entries.push_back((now, key));
    }
}

impl<K: Serialize> Serialize for Window<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.entries.serialize(serializer)
    }
}

impl<'de, K: Deserialize<'de> + Clone + Eq + Hash> Deserialize<'de> for Window<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (entries, mut counts) =
            (VecDeque::<(Timestamp, K)>::deserialize(deserializer)?, Lookup::default());
        entries.iter().for_each(|(_, key)| *counts.entry(key.clone()).or_default() += 1);
        Ok(Self { entries, counts })
    }
}
