//! Remembered events in order of receipt, to be found by id.
//!
//! There may be millions. The index holds only their numbers, so that it stays in the processor's cache, and each
//! is kept packed, so that a snapshot is a copy.

use std::{collections::VecDeque, hash::BuildHasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use tollgate_collections::prefetch::Bucket;
use tollgate_events::Timestamp;

use super::{Known, slice::bytes_at};
use crate::admission::fingerprint::{Fingerprint, IdKey};

type Packed = [u8; 48];

pub(super) struct Remembered {
    pub fingerprint: Fingerprint,
    pub at: Timestamp,
    pub position: u64,
}

#[derive(Default)]
pub(super) struct Queue {
    entries: VecDeque<Packed>,
    /// Each time of receipt, with how many of the entries have it.
    receipts: VecDeque<(Timestamp, usize)>,
    /// The number of the oldest entry. Numbers wrap.
    first: u32,
    index: HashTable<u32>,
    hasher: RandomState,
}

impl Queue {
    pub(super) fn count(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn oldest_receipt(&self) -> Option<Timestamp> {
        self.receipts.front().map(|(received_at, _)| *received_at)
    }

    pub(super) fn oldest(&self, count: usize) -> impl Iterator<Item = Fingerprint> + Clone {
        self.entries
            .iter()
            .take(count)
            .map(|packed| Remembered::unpack(packed).fingerprint)
    }

    pub(super) fn bucket(&self, id: IdKey) -> Bucket<'_, u32> {
        (&self.index, self.hasher.hash_one(id))
    }

    /// In order of receipt.
    pub(super) fn newest(&self, count: usize) -> impl Iterator<Item = Remembered> + Clone {
        self.entries
            .range(self.entries.len() - count..)
            .map(Remembered::unpack)
    }

    pub(super) fn find(&self, id: IdKey) -> impl Iterator<Item = Known> {
        let entry = |number: &u32| {
            Remembered::unpack(&self.entries[number.wrapping_sub(self.first) as usize])
        };
        let entries = self.index.iter_hash(self.hasher.hash_one(id)).map(entry);
        entries.filter_map(move |entry| (entry.fingerprint.id == id).then(|| entry.known()))
    }

    pub(super) fn push(&mut self, entry: &Remembered, received_at: Timestamp) {
        match self.receipts.back_mut() {
            Some((latest, count)) if *latest == received_at => *count += 1,
            _ => self.receipts.push_back((received_at, 1)),
        }
        self.entries.push_back(entry.pack());
        self.add_to_index(entry.fingerprint.id, self.entries.len() - 1);
    }

    pub(super) fn pop(&mut self) -> Option<Remembered> {
        let entry = Remembered::unpack(&self.entries.pop_front()?);
        let hash = self.hasher.hash_one(entry.fingerprint.id);
        if let Ok(found) = self.index.find_entry(hash, |number| *number == self.first) {
            found.remove();
        }
        self.first = self.first.wrapping_add(1);
        match self.receipts.front_mut() {
            Some((_, count @ 2..)) => *count -= 1,
            _ => drop(self.receipts.pop_front()),
        }
        Some(entry)
    }

    fn add_to_index(&mut self, id: IdKey, place: usize) {
        let hash_at = |place: usize| {
            self.hasher
                .hash_one(Remembered::unpack(&self.entries[place]).fingerprint.id)
        };
        let rehash = |number: &u32| hash_at(number.wrapping_sub(self.first) as usize);
        self.index.insert_unique(
            self.hasher.hash_one(id),
            self.first.wrapping_add(place as u32),
            rehash,
        );
    }
}

impl Remembered {
    pub(super) fn known(&self) -> Known {
        Known {
            content: self.fingerprint.content,
            position: self.position,
        }
    }

    fn pack(&self) -> Packed {
        let mut packed = [0; 48];
        packed[..12].copy_from_slice(&self.fingerprint.id);
        packed[12..20].copy_from_slice(&self.fingerprint.content);
        packed[20..32].copy_from_slice(&self.fingerprint.lane);
        packed[32..40].copy_from_slice(&self.at.micros().to_le_bytes());
        packed[40..].copy_from_slice(&self.position.to_le_bytes());
        packed
    }

    #[inline]
    fn unpack(packed: &Packed) -> Self {
        Self {
            fingerprint: Fingerprint {
                id: bytes_at(packed, 0),
                content: bytes_at(packed, 12),
                lane: bytes_at(packed, 20),
            },
            at: Timestamp::from_micros(i64::from_le_bytes(bytes_at(packed, 32))),
            position: u64::from_le_bytes(bytes_at(packed, 40)),
        }
    }
}

/// Serde would otherwise take a slice byte by byte.
struct Bytes<'a>(&'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

impl Serialize for Queue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let halves =
            <[_; 2]>::from(self.entries.as_slices()).map(|half| Bytes(half.as_flattened()));
        (halves, &self.receipts).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Queue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (halves, receipts) =
            <([&[u8]; 2], VecDeque<(Timestamp, usize)>)>::deserialize(deserializer)?;
        let halves = halves.map(|half| half.as_chunks().0);
        let count = halves[0].len() + halves[1].len();
        if receipts
            .iter()
            .try_fold(count, |left, (_, count)| left.checked_sub(*count))
            != Some(0)
        {
            return Err(D::Error::custom(
                "the ids and their times of receipt differ in number",
            ));
        }
        // With room to spare, or the first event after a start would move them all.
        let mut entries = Vec::with_capacity(count + count / 8);
        let index = HashTable::with_capacity(count + count / 8);
        halves
            .into_iter()
            .for_each(|half| entries.extend_from_slice(half));
        let mut queue = Self {
            entries: entries.into(),
            receipts,
            index,
            ..Self::default()
        };
        (0..count).for_each(|place| {
            queue.add_to_index(
                Remembered::unpack(&queue.entries[place]).fingerprint.id,
                place,
            )
        });
        Ok(queue)
    }
}
