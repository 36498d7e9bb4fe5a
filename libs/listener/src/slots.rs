//! Keeps the connections below the limit on open files, by closing an old one for each new one past that.
//!
//! Closing one loses nothing: a request is safe to send again, and a feed resumes from its last id.

use std::{
    collections::HashMap,
    fmt, io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::{
    sync::{Notify, OwnedSemaphorePermit, Semaphore},
    time::Instant,
};

/// It bounds the connections' memory too, and macOS allows no more everywhere.
const MAX_FILES: u64 = 10_240;
/// A connection that has been idle for less is probably about to send a request.
const GRACE: Duration = Duration::from_secs(1);
const REPORT_INTERVAL: Duration = Duration::from_secs(10);

pub(crate) struct Slots {
    files: u64,
    count: u32,
    free: Arc<Semaphore>,
    taken: Mutex<Taken>,
}

#[derive(Default)]
struct Taken {
    by_number: HashMap<u64, Activity>,
    last_number: u64,
    evicted: u64,
    reported_at: Option<Instant>,
}

struct Activity {
    is_busy: bool,
    since: Instant,
    evict: Arc<Notify>,
}

/// One connection's place.
pub(crate) struct Slot {
    slots: Arc<Slots>,
    number: u64,
    evict: Arc<Notify>,
    _permit: OwnedSemaphorePermit,
}

/// Lasts from a request's head to the end of its response.
pub(crate) struct Busy(Arc<Slot>);

/// Raises the soft limit as far as is allowed and useful, and gives how many files may then be used.
pub(crate) fn raise_file_limit() -> io::Result<u64> {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE)?;
    let files = hard.min(MAX_FILES);
    if soft < files {
        setrlimit(Resource::RLIMIT_NOFILE, files, hard)?;
    }
    Ok(files)
}

impl Slots {
    /// An eighth of the files is left for NATS, Postgres and forwarded requests.
    pub(crate) fn new(files: u64) -> Self {
        let count = files.saturating_sub((files / 8).max(32)).max(1) as u32;
        Self {
            files,
            count,
            free: Arc::new(Semaphore::new(count as usize)),
            taken: Mutex::default(),
        }
    }

    pub(crate) async fn take(self: &Arc<Self>) -> Arc<Slot> {
        if self.free.available_permits() == 0 {
            self.evict(format_args!(
                "{} connections are open, the most for a limit of {} open files",
                self.count, self.files
            ));
        }
        let permit = self.free.clone().acquire_owned().await;
        let evict = Arc::new(Notify::new());
        let activity = Activity {
            is_busy: false,
            since: Instant::now(),
            evict: evict.clone(),
        };
        let mut taken = self.lock();
        taken.last_number += 1;
        let number = taken.last_number;
        taken.by_number.insert(number, activity);
        Arc::new(Slot {
            slots: self.clone(),
            number,
            evict,
            _permit: permit.expect("the semaphore is never closed"),
        })
    }

    /// Closes the connection that has been idle longest or, if none is idle, the one with the oldest request.
    pub(crate) fn evict(&self, cause: fmt::Arguments) {
        let now = Instant::now();
        let mut taken = self.lock();
        let oldest = taken.by_number.iter().min_by_key(|(_, activity)| {
            let is_in_use = activity.is_busy || now < activity.since + GRACE;
            (is_in_use, activity.since)
        });
        let oldest = oldest.map(|(number, _)| *number);
        if let Some(activity) = oldest.and_then(|number| taken.by_number.remove(&number)) {
            activity.evict.notify_one();
            taken.evicted += 1;
        }
        if (taken.reported_at).is_none_or(|reported_at| now >= reported_at + REPORT_INTERVAL) {
            taken.reported_at = Some(now);
            tracing::warn!(
                "{cause}; closing the longest idle to serve new ones ({} so far)",
                taken.evicted
            );
        }
    }

    pub(crate) async fn until_all_free(&self) {
        let _ = self.free.acquire_many(self.count).await;
    }

    fn lock(&self) -> MutexGuard<'_, Taken> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Slot {
    /// Returns when the connection must close.
    pub(crate) async fn evicted(&self) {
        self.evict.notified().await;
    }

    pub(crate) fn busy(self: &Arc<Self>) -> Busy {
        self.set_busy(true);
        Busy(self.clone())
    }

    fn set_busy(&self, is_busy: bool) {
        if let Some(activity) = self.slots.lock().by_number.get_mut(&self.number) {
            activity.is_busy = is_busy;
            activity.since = Instant::now();
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.slots.lock().by_number.remove(&self.number);
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.set_busy(false);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::time::advance;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn the_longest_idle_goes_first_then_the_oldest_request_and_a_newcomer_last() {
        let slots = Arc::new(Slots::new(1024));
        let mut taken = Vec::new();
        for _ in 0..3 {
            taken.push(slots.take().await);
            advance(GRACE).await;
        }
        drop(taken[1].busy());
        let _feed = taken[0].busy();
        advance(GRACE).await;
        taken.push(slots.take().await);
        let order = [(); 4].map(|()| {
            slots.evict(format_args!("full"));
            (taken.iter()).position(|slot| slot.evicted().now_or_never().is_some())
        });
        assert_eq!(order, [2, 1, 0, 3].map(Some));
    }
}
