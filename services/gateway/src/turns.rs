//! Large pieces of work go one at a time for each world or key, so that others get theirs in between.

use std::{
    sync::{Arc, LazyLock, PoisonError, Weak},
    time::Duration,
};

use tokio::{
    sync::{Mutex, OwnedMutexGuard},
    time::timeout,
};
use tollgate_events::{Id, Map, diagnose::quote};
use tollgate_log::Unavailable;

const MAX_WAIT: Duration = Duration::from_secs(5);

/// By world or key, and by who does the work, so that a stopped town holds up no read of payout's.
type Queues = Map<(Id, &'static str), Weak<Mutex<()>>>;

static QUEUES: LazyLock<std::sync::Mutex<Queues>> = LazyLock::new(Default::default);

/// The turn lasts until this is dropped.
pub(crate) async fn wait_for(owner: &Id, worker: &'static str) -> OwnedMutexGuard<()> {
    queue(owner, worker).lock_owned().await
}

/// As [`wait_for`], for a world's reads, which are refused after a while.
pub(crate) async fn take(
    world: &Id,
    worker: &'static str,
) -> Result<OwnedMutexGuard<()>, Unavailable> {
    let turn = timeout(MAX_WAIT, wait_for(world, worker)).await;
    turn.map_err(|_| {
        Unavailable(format!(
            "{worker} answers the large reads of {} one at a time, and this one waited {} s for its turn",
            quote(world),
            MAX_WAIT.as_secs()
        ))
    })
}

fn queue(owner: &Id, worker: &'static str) -> Arc<Mutex<()>> {
    let mut queues = QUEUES.lock().unwrap_or_else(PoisonError::into_inner);
    queues.retain(|_, queue| queue.strong_count() > 0);
    let known = queues.entry((owner.clone(), worker)).or_default();
    let queue = known.upgrade().unwrap_or_default();
    *known = Arc::downgrade(&queue);
    queue
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_read_waits_only_for_those_of_its_own_world_and_service() {
        let is_free = |world, worker| take(&Id::literal(world), worker).now_or_never().is_some();
        let turn = take(&Id::literal("busy"), "town").await.unwrap();
        assert!(!is_free("busy", "town"));
        assert!(is_free("busy", "payout"));
        assert!(is_free("quiet", "town"));
        drop(turn);
        assert!(is_free("busy", "town"));
    }
}
