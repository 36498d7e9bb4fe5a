use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::prefetch;

/// For large tables that are only ever asked by key. It takes one cache miss fewer than an `IndexMap`.
///
/// Its order shows only in the bytes of a snapshot.
pub struct HashMap<K, V> {
    table: HashTable<(K, V)>,
    hasher: RandomState,
}

impl<K, V> Default for HashMap<K, V> {
    fn default() -> Self {
        Self {
            table: HashTable::new(),
            hasher: RandomState::default(),
        }
    }
}

impl<K: Eq + Hash, V> HashMap<K, V> {
    #[inline]
    pub fn get(&self, key: &K) -> Option<&V> {
        self.table
            .find(self.hasher.hash_one(key), |(known, _)| known == key)
            .map(|(_, value)| value)
    }

    pub fn or_insert_with(&mut self, key: K, new: impl FnOnce() -> V) -> &mut V {
        let hash = |key: &K| self.hasher.hash_one(key);
        let entry = self.table.entry(
            hash(&key),
            |(known, _)| *known == key,
            |(known, _)| hash(known),
        );
        &mut entry.or_insert_with(|| (key, new())).into_mut().1
    }

    pub fn insert(&mut self, key: K, value: V)
    where
        V: Copy,
    {
        *self.or_insert_with(key, || value) = value;
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let entry = self
            .table
            .find_entry(self.hasher.hash_one(key), |(known, _)| known == key);
        entry.ok().map(|entry| entry.remove().0.1)
    }

    pub fn count(&self) -> usize {
        self.table.len()
    }

    pub fn shrink_to_fit(&mut self) {
        self.table
            .shrink_to_fit(|(key, _)| self.hasher.hash_one(key));
    }

    /// For [`prefetch::buckets`].
    #[inline]
    pub fn bucket(&self, key: &K) -> prefetch::Bucket<'_, (K, V)> {
        (&self.table, self.hasher.hash_one(key))
    }
}

impl<K: Serialize, V: Serialize> Serialize for HashMap<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.table)
    }
}

impl<'de, K: Deserialize<'de> + Eq + Hash, V: Deserialize<'de>> Deserialize<'de> for HashMap<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::<(K, V)>::deserialize(deserializer)?;
        let mut lookup = Self {
            table: HashTable::with_capacity(entries.len()),
            ..Self::default()
        };
        for (key, value) in entries {
            lookup.or_insert_with(key, || value);
        }
        Ok(lookup)
    }
}
