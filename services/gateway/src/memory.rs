//! Bounds the bytes of request bodies that the gateway holds at once.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};
use tollgate_events::limits::REQUEST_BYTES;
use tollgate_log::Unavailable;

const BUDGET_BYTES: usize = 16 * REQUEST_BYTES;
/// What a request costs however small its body is.
const MIN_RESERVED_BYTES: usize = 2048;
const RESERVE_TIMEOUT: Duration = Duration::from_secs(5);

/// Has a permit for each byte.
pub(crate) struct MemoryBudget(Arc<Semaphore>);

/// A body's share of the budget. Hold it until the request is answered.
pub(crate) struct Reservation(OwnedSemaphorePermit);

impl Default for MemoryBudget {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(BUDGET_BYTES)))
    }
}

impl MemoryBudget {
    pub(crate) fn try_reserve(&self, bytes: usize) -> Result<Reservation, Unavailable> {
        let permit = self.0.clone().try_acquire_many_owned(permits(bytes) as u32);
        permit.map(Reservation).map_err(|_| full())
    }

    /// Waits a few seconds for other requests to end.
    pub(crate) async fn reserve(&self, bytes: usize) -> Result<Reservation, Unavailable> {
        let acquire = self.0.clone().acquire_many_owned(permits(bytes) as u32);
        match timeout(RESERVE_TIMEOUT, acquire).await {
            Ok(Ok(permit)) => Ok(Reservation(permit)),
            _ => Err(full()),
        }
    }
}

impl Reservation {
    pub(crate) fn shrink_to(&mut self, bytes: usize) {
        let unused = self.0.num_permits().saturating_sub(permits(bytes));
        drop(self.0.split(unused));
    }
}

fn permits(bytes: usize) -> usize {
    bytes.max(MIN_RESERVED_BYTES)
}

fn full() -> Unavailable {
    Unavailable("the gateway is taking in all that it can".into())
}
