//! Asks the services how far they have come, for the writer's pace.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use tokio::{
    sync::{Notify, watch},
    task::JoinSet,
    time::sleep,
};
use tollgate_events::Service;
use tollgate_host::requests;
use tollgate_log::{Broker, Partition};
use tollgate_protocol::status::PROJECTOR;

use super::pace::Standing;

/// For each meter. Payout cannot move while progression is away.
const SERVICES: [&[&str]; 3] = [
    &[Service::Progression.as_str(), Service::Payout.as_str()],
    &[PROJECTOR],
    &[Service::Town.as_str()],
];
/// The least time between two questions to each.
const PAUSES: [Duration; 3] = [
    Duration::from_millis(5),
    Duration::from_millis(50),
    Duration::from_millis(20),
];
/// How often each is asked while its meter is not filling.
const IDLE_PAUSE: Duration = Duration::from_secs(1);
/// How often one that is away is looked for.
const AWAY_PAUSE: Duration = Duration::from_millis(250);

pub(super) struct Standings {
    latest: watch::Receiver<[Standing; 3]>,
    wanted: [Arc<Notify>; 3],
    asked_all_at: Option<Instant>,
    /// Dropping the set ends the tasks.
    _askers: JoinSet<()>,
}

impl Standings {
    pub(super) fn watch(broker: &Broker, partition: Partition) -> Self {
        let (sender, latest) = watch::channel([Standing::Unknown; 3]);
        let wanted = [(); 3].map(|()| Arc::new(Notify::new()));
        let mut askers = JoinSet::new();
        for (meter, wanted) in wanted.iter().cloned().enumerate() {
            let broker = broker.clone();
            let sender = sender.clone();
            askers.spawn(async move {
                loop {
                    let standing = ask(&broker, partition, SERVICES[meter]).await;
                    // Even if it is the same, so that a writer who still waits asks again.
                    sender.send_modify(|latest| latest[meter] = standing);
                    if standing == Standing::Away {
                        sleep(AWAY_PAUSE).await;
                    } else {
                        sleep(PAUSES[meter]).await;
                        wanted.notified().await;
                    }
                }
            });
        }
        Self {
            latest,
            wanted,
            asked_all_at: None,
            _askers: askers,
        }
    }

    pub(super) fn latest(&mut self) -> [Standing; 3] {
        *self.latest.borrow_and_update()
    }

    /// Asks those whose meters are filling, and now and then the others if the log `has_grown`.
    pub(super) fn ask(&mut self, are_filling: [bool; 3], has_grown: bool) {
        let asks_all = has_grown
            && self
                .asked_all_at
                .is_none_or(|at| at.elapsed() >= IDLE_PAUSE);
        if asks_all {
            self.asked_all_at = Some(Instant::now());
        }
        for (wanted, is_filling) in self.wanted.iter().zip(are_filling) {
            if is_filling || asks_all {
                wanted.notify_one();
            }
        }
    }

    /// Safe to cancel.
    pub(super) async fn answered(&mut self) {
        // The senders last as long as `self`.
        let _ = self.latest.changed().await;
    }
}

/// The position of the last of `services`.
async fn ask(broker: &Broker, partition: Partition, services: &[&str]) -> Standing {
    let asking = services.iter().map(|service| async move {
        let progress = requests::ask_progress(broker, partition, service)
            .await
            .ok()?;
        progress.problem.is_none().then_some(progress.position)
    });
    let positions = join_all(asking).await;
    // `None` is the least.
    let least = positions.into_iter().min().flatten();
    least.map_or(Standing::Away, Standing::At)
}
