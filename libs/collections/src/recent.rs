use serde::{Deserialize, Serialize};

use crate::HashMap;

/// Keeps at least the latest `limit` keys that were set, and at most twice as many.
///
/// It forgets a whole generation at a time, so no entry needs a place in a queue. Its keys are [`crate::stable_hash`]es.
#[derive(Serialize, Deserialize)]
pub struct Recent<V> {
    young: HashMap<u64, V>,
    old: HashMap<u64, V>,
}

impl<V> Default for Recent<V> {
    fn default() -> Self {
        Self {
            young: HashMap::default(),
            old: HashMap::default(),
        }
    }
}

impl<V: Copy> Recent<V> {
    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    pub fn count(&self) -> usize {
        self.young.count() + self.old.count()
    }

    pub fn get(&self, key: u64) -> Option<V> {
        self.young.get(&key).or_else(|| self.old.get(&key)).copied()
    }

    pub fn set(&mut self, key: u64, value: V, limit: usize) {
        self.remove(key);
        if self.young.count() >= limit {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.insert(key, value);
    }

    pub fn remove(&mut self, key: u64) {
        self.young.remove(&key).or_else(|| self.old.remove(&key));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_latest_and_no_more_than_twice_as_many() {
        let mut recent = Recent::default();
        for key in 0..1000_u64 {
            recent.set(key, key, 10);
            let oldest = key.saturating_sub(9);
            assert_eq!(recent.get(oldest), Some(oldest));
            assert!(recent.count() <= 20);
        }
        assert_eq!(recent.get(979), None);
    }
}
