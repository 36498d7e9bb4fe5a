#![allow(clippy::disallowed_types, reason = "its order shows only in the bytes of a snapshot")]

use std::{
    collections::{HashMap, hash_map::Entry},
    hash::Hash,
};

use serde::{Deserialize, Serialize};

/// For large tables that are only ever asked by key. It takes one cache miss fewer than a [`crate::Map`].
#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "K: Deserialize<'de> + Eq + Hash, V: Deserialize<'de>"))]
pub struct Lookup<K, V>(HashMap<K, V, foldhash::fast::RandomState>);

impl<K, V> Default for Lookup<K, V> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Eq + Hash, V> Lookup<K, V> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.0.get(key)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.0.get_mut(key)
    }

    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        self.0.entry(key)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.0.insert(key, value);
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.0.remove(key)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}
