//! What can happen between a service and the broker, by script or by seeded chance.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::time::sleep;
use tollgate_log::Unavailable;

/// What becomes of one write.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    Stored,
    StoredUnacknowledged,
    Dropped,
    /// It is given up on, and arrives later all the same.
    Late,
    /// It is acknowledged, and a copy arrives later.
    Repeated,
    /// Its writer stands still with it in hand, while others go on.
    Frozen,
    /// Its writer hangs there, as good as dead.
    DiesBefore,
    DiesAfter,
}

const FAULTS: [Fate; 7] = [
    Fate::StoredUnacknowledged,
    Fate::Dropped,
    Fate::Late,
    Fate::Repeated,
    Fate::Frozen,
    Fate::DiesBefore,
    Fate::DiesAfter,
];

/// Calm until it is given a seed. Its clones share their rolls.
#[derive(Clone, Default)]
pub(crate) struct Chaos(Arc<Mutex<Option<u64>>>);

impl Chaos {
    pub(crate) fn set(&self, seed: Option<u64>) {
        *self.0.lock().unwrap() = seed;
    }

    /// While it is calm, the highest that it can be.
    pub(crate) fn below(&self, bound: usize) -> usize {
        self.0.lock().unwrap().as_mut().map_or(bound - 1, |state| {
            *state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            (*state >> 33) as usize % bound
        })
    }

    pub(crate) fn one_in(&self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub(crate) fn fate(&self) -> Fate {
        FAULTS
            .get(self.below(FAULTS.len() * 8))
            .copied()
            .unwrap_or(Fate::Stored)
    }

    /// A read may be slow, or get no answer.
    pub(crate) async fn read(&self) -> Result<(), Unavailable> {
        if self.one_in(8) {
            sleep(Duration::from_millis(self.below(40) as u64)).await;
        }
        if self.one_in(40) {
            Err(Unavailable("no answer".into()))
        } else {
            Ok(())
        }
    }
}

impl Fate {
    /// `store` is the write reaching the broker, and says whether the broker took it.
    pub(crate) async fn play(
        self,
        store: impl Fn() -> bool + Send + 'static,
    ) -> Result<bool, Unavailable> {
        tokio::task::yield_now().await;
        if self == Self::Frozen {
            sleep(Duration::from_secs(3)).await;
        }
        let is_stored = !matches!(self, Self::Dropped | Self::Late | Self::DiesBefore) && store();
        if matches!(self, Self::Late | Self::Repeated) {
            tokio::spawn(async move {
                sleep(Duration::from_millis(150)).await;
                store()
            });
        }
        match self {
            Self::DiesBefore | Self::DiesAfter => std::future::pending().await,
            Self::Stored | Self::Repeated | Self::Frozen => Ok(is_stored),
            Self::StoredUnacknowledged | Self::Dropped | Self::Late => {
                Err(Unavailable("no acknowledgement".into()))
            }
        }
    }
}
