//! Makes senders wait while the services are running but falling behind, so that results stay seconds old.
//!
//! A service that is down or stuck holds nobody up: its inputs are safe in the log, and wait for it there.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use tokio::{
    sync::Mutex,
    time::{sleep, timeout},
};
use tollgate_events::Service;
use tollgate_host::requests;
use tollgate_log::{Broker, Partition, Unavailable};
use tollgate_protocol::status::PROJECTOR;

pub const MAX_UNPAID: u64 = 50_000;
/// The projector may be this many times further behind, because it writes several seconds of events at a time.
const SQL_SLACK: u64 = 10;
const POLL_INTERVAL: Duration = Duration::from_millis(25);
const PROGRESS_TIMEOUT: Duration = Duration::from_millis(500);
const BACKLOG_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct Backlog {
    broker: Broker,
    partition: Partition,
    max_unpaid: u64,
    /// Where the input log was last seen to end.
    tip: AtomicU64,
    /// The position that the log may reach, given where the services were last seen.
    /// The lock is fair, so senders keep their order.
    limit: Mutex<u64>,
}

impl Backlog {
    pub(crate) fn new(broker: Broker, partition: Partition, max_unpaid: u64) -> Self {
        Self {
            broker,
            partition,
            max_unpaid,
            tip: AtomicU64::new(0),
            limit: Mutex::new(0),
        }
    }

    pub(crate) fn note_tip(&self, position: u64) {
        self.tip.fetch_max(position, Relaxed);
    }

    pub(crate) async fn wait_for_services(&self) -> Result<(), Unavailable> {
        let waiting = async {
            let mut limit = self.limit.lock().await;
            let mut pause = None;
            while self.tip.load(Relaxed) > *limit {
                if let Some(pause) = pause.replace(POLL_INTERVAL) {
                    sleep(pause).await;
                }
                *limit = self.ask_limit().await;
            }
        };
        let behind = || {
            Unavailable(format!(
                "the services of partition {} are too far behind",
                self.partition
            ))
        };
        timeout(BACKLOG_TIMEOUT, waiting)
            .await
            .map_err(|_| behind())
    }

    async fn ask_limit(&self) -> u64 {
        let (progression, payout, projector) = tokio::join!(
            self.position_of(Service::Progression.as_str()),
            self.position_of(Service::Payout.as_str()),
            self.position_of(PROJECTOR),
        );
        let Some(paid) = progression.and(payout) else {
            return self.tip.load(Relaxed).saturating_add(self.max_unpaid);
        };
        let for_sql = projector.map_or(u64::MAX, |shown| {
            shown.saturating_add(self.max_unpaid.saturating_mul(SQL_SLACK))
        });
        paid.saturating_add(self.max_unpaid).min(for_sql)
    }

    /// `None` for a service that is down or stuck.
    async fn position_of(&self, service: &str) -> Option<u64> {
        let progress = timeout(
            PROGRESS_TIMEOUT,
            requests::ask_progress(&self.broker, self.partition, service),
        )
        .await
        .ok()?
        .ok()?;
        progress.problem.is_none().then_some(progress.position)
    }
}
