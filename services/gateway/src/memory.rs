//! Bounds the bytes of request bodies and replies that the gateway holds at once.
//!
//! - A key may hold no more than it leaves free, so the first can take half, and there is always room for another.
//! - Large requests have a pool of their own, so they never stand in the way of small ones, even of the same key.
//! - A request takes its bytes as they come. When all of a key's requests are waiting for more, none would ever
//!   give any back, so one of them may go past the key's share.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{
    sync::Notify,
    time::{Instant, timeout},
};
use tollgate_events::{Id, Map};
use tollgate_log::Unavailable;

const POOL_BYTES: usize = 64 * 1024 * 1024;
/// For the requests that go past their key's share.
const SPARE_BYTES: usize = 32 * 1024 * 1024;
const SMALL_BYTES: usize = 1024 * 1024;
/// What a request costs however small its body is.
const MIN_RESERVED_BYTES: usize = 2048;
const RESERVE_TIMEOUT: Duration = Duration::from_secs(10);
/// A key counts as short of room for this long after it was refused some. A request that waits asks twice as often.
const SHORTAGE: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub(crate) struct MemoryBudget(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// For small requests, and for large ones.
    pools: Mutex<[Pool; 2]>,
    changed: Notify,
}

#[derive(Default)]
struct Pool {
    total: Usage,
    by_key: Map<Id, Usage>,
    /// When each key was last refused room.
    short_at: Map<Id, Instant>,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    bytes: usize,
    /// The requests that hold bytes, and are not waiting for more.
    running: usize,
}

/// One request's bytes. Hold it until the request is answered.
pub(crate) struct Reservation {
    budget: MemoryBudget,
    key: Id,
    held: Usage,
}

impl MemoryBudget {
    /// It holds nothing until it grows.
    pub(crate) fn reservation(&self, key: &Id) -> Reservation {
        Reservation {
            budget: self.clone(),
            key: key.clone(),
            held: Usage::default(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, [Pool; 2]> {
        self.0.pools.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reservation {
    pub(crate) fn bytes(&self) -> usize {
        self.held.bytes
    }

    /// Comes to hold at least `bytes` in all, or fails at once.
    pub(crate) fn try_grow_to(&mut self, bytes: usize) -> Result<(), Unavailable> {
        self.take(bytes, |usage| usage.bytes == 0)
    }

    /// As [`Self::try_grow_to`], but it waits some seconds for other requests to end.
    pub(crate) async fn grow_to(&mut self, bytes: usize) -> Result<(), Unavailable> {
        if self.try_grow_to(bytes).is_ok() {
            return Ok(());
        }
        // One that waits for the other pool will give its bytes back without any more of this one's.
        if pool_for(self.held.bytes) == pool_for(bytes) {
            self.pause();
        }
        let deadline = Instant::now() + RESERVE_TIMEOUT;
        let budget = self.budget.clone();
        loop {
            let changed = budget.0.changed.notified();
            let grown = self.take(bytes, |usage| usage.running == 0);
            if grown.is_ok() || Instant::now() >= deadline {
                return grown;
            }
            let _ = timeout(SHORTAGE / 2, changed).await;
        }
    }

    /// It may go past a share whose other requests are `stuck`, so that waiting for them would be in vain.
    fn take(&mut self, bytes: usize, stuck: fn(Usage) -> bool) -> Result<(), Unavailable> {
        let bytes = bytes.max(MIN_RESERVED_BYTES);
        if bytes <= self.held.bytes {
            return Ok(());
        }
        let mut pools = self.budget.lock();
        pools[pool_for(self.held.bytes)].remove(&self.key, self.held);
        let pool = &mut pools[pool_for(bytes)];
        let fits = pool.has_room(&self.key, bytes, stuck);
        let changes_pool = pool_for(self.held.bytes) != pool_for(bytes);
        if fits {
            self.held = Usage { bytes, running: 1 };
        } else {
            pool.short_at.insert(self.key.clone(), Instant::now());
        }
        pools[pool_for(self.held.bytes)].add(&self.key, self.held);
        if fits && changes_pool {
            self.budget.0.changed.notify_waiters();
        }
        fits.then_some(())
            .ok_or_else(|| Unavailable("the gateway is taking in all that it can".into()))
    }

    /// A large request stays in its pool, since the other may have no room.
    pub(crate) fn shrink_to(&mut self, bytes: usize) {
        let least = [MIN_RESERVED_BYTES, SMALL_BYTES + 1][pool_for(self.held.bytes)];
        self.set(Usage {
            bytes: self.held.bytes.min(bytes.max(least)),
            ..self.held
        });
    }

    pub(crate) fn release(&mut self) {
        self.set(Usage::default());
    }

    /// Says that the request cannot end before others do.
    pub(crate) fn pause(&mut self) {
        self.set(Usage {
            running: 0,
            ..self.held
        });
    }

    pub(crate) fn resume(&mut self) {
        self.set(Usage {
            running: self.held.bytes.min(1),
            ..self.held
        });
    }

    /// Whether its bytes are wanted, by its own key or by one that holds less.
    pub(crate) fn is_in_the_way(&self) -> bool {
        let pool = &mut self.budget.lock()[pool_for(self.held.bytes)];
        pool.short_at.retain(|_, at| at.elapsed() < SHORTAGE);
        let held = pool.of(&self.key).bytes;
        pool.short_at.keys().any(|key| pool.of(key).bytes <= held)
    }

    fn set(&mut self, held: Usage) {
        let mut pools = self.budget.lock();
        pools[pool_for(self.held.bytes)].remove(&self.key, self.held);
        self.held = held;
        pools[pool_for(held.bytes)].add(&self.key, held);
        self.budget.0.changed.notify_waiters();
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.release();
    }
}

impl Pool {
    fn of(&self, key: &Id) -> Usage {
        self.by_key.get(key).copied().unwrap_or_default()
    }

    /// For a request of `bytes` in all, which is not counted in the pool just now.
    fn has_room(&self, key: &Id, bytes: usize, stuck: fn(Usage) -> bool) -> bool {
        let own = self.of(key);
        let total = self.total.bytes + bytes;
        let is_within_share = own.bytes + bytes <= POOL_BYTES.saturating_sub(total);
        let is_spare = stuck(own) && total <= POOL_BYTES + SPARE_BYTES;
        is_within_share || is_spare || stuck(self.total)
    }

    fn add(&mut self, key: &Id, held: Usage) {
        if held.bytes == 0 {
            return;
        }
        for usage in [&mut self.total, self.by_key.entry(key.clone()).or_default()] {
            usage.bytes += held.bytes;
            usage.running += held.running;
        }
    }

    fn remove(&mut self, key: &Id, held: Usage) {
        let Some(own) = self.by_key.get_mut(key) else {
            return;
        };
        for usage in [&mut self.total, own] {
            usage.bytes -= held.bytes;
            usage.running -= held.running;
        }
        if self.of(key).bytes == 0 {
            self.by_key.swap_remove(key);
        }
    }
}

fn pool_for(bytes: usize) -> usize {
    usize::from(bytes > SMALL_BYTES)
}

#[cfg(test)]
mod tests {
    use futures_util::future::try_join_all;
    use tokio::time::sleep;
    use tollgate_events::limits::REQUEST_BYTES;

    use super::*;

    fn take_all(budget: &MemoryBudget, key: &str, bytes: usize) -> Vec<Reservation> {
        let take = || {
            let mut reservation = budget.reservation(&key.parse().unwrap());
            reservation.try_grow_to(bytes).ok().map(|()| reservation)
        };
        std::iter::from_fn(take).take(1000).collect()
    }

    #[test]
    fn a_greedy_key_leaves_room_for_other_keys_and_for_its_own_small_requests() {
        let budget = MemoryBudget::default();
        let large = ["a", "b", "c", "d"].map(|key| take_all(&budget, key, REQUEST_BYTES));
        assert_eq!(large.each_ref().map(Vec::len), [4, 2, 1, 1]);
        assert_eq!(take_all(&budget, "a", SMALL_BYTES).len(), 32);
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_key_that_holds_at_least_as_much_is_in_the_way_and_only_during_a_shortage() {
        let budget = MemoryBudget::default();
        let mut modest = budget.reservation(&Id::literal("modest"));
        modest.try_grow_to(1).unwrap();
        let greedy = take_all(&budget, "greedy", SMALL_BYTES);
        assert!(greedy[0].is_in_the_way() && !modest.is_in_the_way());
        sleep(SHORTAGE).await;
        assert!(!greedy[0].is_in_the_way());
    }

    #[tokio::test(start_paused = true)]
    async fn bodies_that_are_all_half_read_all_finish_within_the_budget() {
        let budget = MemoryBudget::default();
        let upload = async |number: usize| {
            let mut reservation = budget.reservation(&(number % 30).to_string().parse().unwrap());
            for step in 1..=16 {
                reservation.grow_to(step * REQUEST_BYTES / 16).await?;
                let most = budget.lock().iter().map(|pool| pool.total.bytes).max();
                assert!(most <= Some(POOL_BYTES + SPARE_BYTES + REQUEST_BYTES));
                sleep(Duration::from_millis(1)).await;
            }
            Ok::<_, Unavailable>(())
        };
        try_join_all((0..200).map(upload)).await.unwrap();
        assert!(budget.lock().iter().all(|pool| pool.by_key.is_empty()));
    }
}
