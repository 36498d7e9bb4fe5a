use serde::{Deserialize, Serialize};

const WORD_BITS: usize = u64::BITS as usize;

/// Some of the places in a list, such as the players who are online among all who are known.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct BitSet(Vec<u64>);

impl BitSet {
    /// Every place in a list of `len`.
    pub fn full(len: usize) -> Self {
        let mut words = vec![u64::MAX; len / WORD_BITS];
        words.push((1 << (len % WORD_BITS)) - 1);
        Self(words)
    }

    #[inline]
    pub fn insert(&mut self, place: usize) {
        let word = place / WORD_BITS;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (place % WORD_BITS);
    }

    pub fn remove(&mut self, place: usize) {
        if let Some(word) = self.0.get_mut(place / WORD_BITS) {
            *word &= !(1 << (place % WORD_BITS));
        }
    }

    pub fn contains(&self, place: usize) -> bool {
        let word = self.0.get(place / WORD_BITS);
        word.is_some_and(|word| word & (1 << (place % WORD_BITS)) != 0)
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        for (word, more) in self.0.iter_mut().zip(&other.0) {
            *word |= more;
        }
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|word| *word == 0)
    }

    /// In rising order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate();
        words.flat_map(|(index, word)| places_in(index, *word))
    }

    /// It asks in rising order.
    pub fn retain(&mut self, mut stays: impl FnMut(usize) -> bool) {
        for (index, word) in self.0.iter_mut().enumerate() {
            for place in places_in(index, *word).filter(|place| !stays(*place)) {
                *word &= !(1 << (place % WORD_BITS));
            }
        }
    }
}

fn places_in(index: usize, mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = word.trailing_zeros() as usize;
        word &= word.checked_sub(1)?;
        Some(index * WORD_BITS + lowest)
    })
}
