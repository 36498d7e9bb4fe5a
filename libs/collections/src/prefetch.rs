//! Asks the processor for memory that is soon to be read. Nothing here changes any result.
//!
//! An action reads some thirty places in its player's state, each found through the last, and waits on main memory
//! for each. Fetched a level at a time for a group of actions, those waits overlap.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use indexmap::{IndexMap, map::RawEntryApiV1};

/// How many inputs to look ahead at: enough to overlap, and too few to push each other out of the cache.
pub const GROUP: usize = 32;
const LINE_BYTES: usize = 64;
const MAX_BYTES: usize = 8 * LINE_BYTES;

/// Starts to fetch `value`, or the first of it, and does not wait.
#[inline]
pub fn fetch<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<i8>();
    let bytes = size_of_val(value).min(MAX_BYTES);
    let mut offset = 0;
    while offset < bytes {
        fetch_line(start.wrapping_add(offset));
        offset += LINE_BYTES - (start.addr() + offset) % LINE_BYTES;
    }
}

/// Fetches the entry for each key, which must hash as the map's own do, and gives those entries.
///
/// No keys are compared, as that would wait for them. So now and then an entry is the wrong one.
pub fn entries<'a, K, V, S: BuildHasher + 'a>(
    asked: impl Iterator<Item = (&'a IndexMap<K, V, S>, impl Hash)>,
) -> Vec<(&'a K, &'a V)> {
    let mut hashed = Vec::with_capacity(GROUP);
    let mut found = Vec::with_capacity(GROUP);
    hashed.extend(asked.map(|(map, key)| (map, map.hasher().hash_one(key))));
    found.extend(
        hashed
            .into_iter()
            .filter_map(|(map, hash)| map.raw_entry_v1().from_hash(hash, |_| true)),
    );
    for (key, value) in &found {
        fetch(*key);
        fetch(*value);
    }
    found
}

/// A table, and the hash of a key that it may hold.
pub type Bucket<'a, T> = (&'a HashTable<T>, u64);

/// As [`entries`], for plain tables.
pub fn buckets<'a, T: 'a>(asked: impl Iterator<Item = Bucket<'a, T>>) {
    let mut hashed = Vec::with_capacity(GROUP);
    hashed.extend(asked);
    // The less this loop does, the more of its reads are under way at once.
    hashed
        .into_iter()
        .filter_map(|(table, hash)| table.find(hash, |_| true))
        .for_each(fetch);
}

#[inline]
#[allow(
    unsafe_code,
    unused_variables,
    reason = "stable Rust has no safe or portable prefetch"
)]
fn fetch_line(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is only a hint, which faults on no address, and every x86-64 has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }
}
