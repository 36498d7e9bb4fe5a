//! Pushes back while the services are at work and falling behind, so that results stay seconds old and not hours.
//!
//! A service that is down or stuck is no reason to: its inputs are safe in the log, and wait for it there.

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
/// The projector writes a few seconds' worth at a time, and gathers as much again meanwhile.
const SQL_SLACK: u64 = 10;
const POLL: Duration = Duration::from_millis(25);
const WAIT_FOR_ANSWER: Duration = Duration::from_millis(500);
const WAIT_FOR_ROOM: Duration = Duration::from_secs(5);

pub(crate) struct Backlog {
    broker: Broker,
    partition: Partition,
    max_unpaid: u64,
    /// Where the input log was last seen to end.
    tip: AtomicU64,
    /// How far it may go, as the services last stood. The lock is fair, so senders keep their order.
    room: Mutex<u64>,
}

impl Backlog {
    pub(crate) fn new(broker: Broker, partition: Partition, max_unpaid: u64) -> Self {
        Self {
            broker,
            partition,
            max_unpaid,
            tip: AtomicU64::new(0),
            room: Mutex::new(0),
        }
    }

    pub(crate) fn note_tip(&self, position: u64) {
        self.tip.fetch_max(position, Relaxed);
    }

    pub(crate) async fn wait_for_room(&self) -> Result<(), Unavailable> {
        let waiting = async {
            let mut room = self.room.lock().await;
            let mut pause = None;
            while self.tip.load(Relaxed) > *room {
                if let Some(pause) = pause.replace(POLL) {
                    sleep(pause).await;
                }
                *room = self.ask().await;
            }
        };
        let behind = || {
            Unavailable(format!(
                "the services of partition {} are too far behind",
                self.partition
            ))
        };
        timeout(WAIT_FOR_ROOM, waiting).await.map_err(|_| behind())
    }

    async fn ask(&self) -> u64 {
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

    /// `None` unless it is at work.
    async fn position_of(&self, service: &str) -> Option<u64> {
        let progress = timeout(
            WAIT_FOR_ANSWER,
            requests::ask_progress(&self.broker, self.partition, service),
        )
        .await
        .ok()?
        .ok()?;
        progress.problem.is_none().then_some(progress.position)
    }
}
