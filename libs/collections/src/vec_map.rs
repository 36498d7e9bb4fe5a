use serde::{Deserialize, Serialize};

/// A map for what a player has a handful of, in order of arrival. It takes no spare room, as players are many.
#[derive(Clone, Serialize, Deserialize)]
pub struct VecMap<K, V>(Vec<(K, V)>);

impl<K, V> Default for VecMap<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K, V> VecMap<K, V> {
    pub fn prefetch(&self) {
        crate::prefetch::fetch(self.0.as_slice());
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.0.iter().map(|(key, value)| (key, value))
    }
}

impl<K: Clone + PartialEq, V> VecMap<K, V> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.0
            .iter()
            .find(|(known, _)| known == key)
            .map(|(_, value)| value)
    }

    pub fn or_default(&mut self, key: &K) -> &mut V
    where
        V: Default,
    {
        let index = self
            .0
            .iter()
            .position(|(known, _)| known == key)
            .unwrap_or_else(|| {
                self.0.reserve_exact(1);
                self.0.push((key.clone(), V::default()));
                self.0.len() - 1
            });
        &mut self.0[index].1
    }
}
