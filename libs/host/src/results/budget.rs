//! Counts the bytes that are held of commits, and keeps the newest for other readers.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

/// For all the partitions and readers of a process.
const CACHE_BYTES: usize = 32 * 1024 * 1024;
/// What is cached grows as its events are rendered, and is trimmed only when something is added.
const MAX_GROWN_BYTES: usize = 2 * CACHE_BYTES;

/// The sum of some [`Charge`]s.
#[derive(Clone, Default)]
pub(super) struct Usage(Arc<AtomicUsize>);

/// Counts until it is dropped, whoever holds it.
pub(super) struct Charge {
    usage: Usage,
    bytes: AtomicUsize,
}

/// Only keeps things alive. Readers find them through weak references.
#[derive(Default)]
pub(super) struct Cache {
    pub usage: Usage,
    oldest_first: Mutex<VecDeque<Arc<dyn Send + Sync>>>,
}

impl Usage {
    pub(super) fn bytes(&self) -> usize {
        self.0.load(Relaxed)
    }

    pub(super) fn charge(&self, bytes: usize) -> Charge {
        self.0.fetch_add(bytes, Relaxed);
        Charge {
            usage: self.clone(),
            bytes: bytes.into(),
        }
    }
}

impl Charge {
    /// Says whether there was room.
    pub(super) fn try_add(&self, bytes: usize) -> bool {
        let fits = self.usage.bytes() + bytes <= MAX_GROWN_BYTES;
        if fits {
            self.usage.0.fetch_add(bytes, Relaxed);
            self.bytes.fetch_add(bytes, Relaxed);
        }
        fits
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.usage.0.fetch_sub(*self.bytes.get_mut(), Relaxed);
    }
}

impl Cache {
    /// `item` has a charge against [`Self::usage`].
    pub(super) fn keep(&self, item: Arc<dyn Send + Sync>) {
        let mut items = (self.oldest_first.lock()).unwrap_or_else(PoisonError::into_inner);
        while self.usage.bytes() > CACHE_BYTES && items.pop_front().is_some() {}
        items.push_back(item);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_readers_still_hold_counts_against_the_cache() {
        let cache = Cache::default();
        let eighth = || Arc::new(cache.usage.charge(CACHE_BYTES / 8));
        let held = [(); 5].map(|()| eighth());
        for item in held.iter().cloned().chain((0..20).map(|_| eighth())) {
            cache.keep(item);
        }
        assert_eq!(cache.usage.bytes(), CACHE_BYTES);
        drop(held);
        assert_eq!(cache.usage.bytes(), CACHE_BYTES / 8 * 3);
    }
}
