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
use tollgate_protocol::status::{PROJECTOR, TOWN_PROJECTOR};

use super::pace::{METERS, Standing};

/// For each meter. Payout cannot move while progression is away.
const SERVICES: [&[&str]; METERS] = [
    &[Service::Progression.as_str(), Service::Payout.as_str()],
    &[PROJECTOR],
    &[Service::Town.as_str()],
    &[TOWN_PROJECTOR],
];
/// The least time between two questions to each.
const PAUSES: [Duration; METERS] = [
    Duration::from_millis(5),
    Duration::from_millis(50),
    Duration::from_millis(20),
    Duration::from_millis(50),
];
/// How often each is asked while its meter is not filling.
const IDLE_PAUSE: Duration = Duration::from_secs(1);
/// How often one that is away is looked for.
const AWAY_PAUSE: Duration = Duration::from_millis(250);
/// A service that is busy with one very large night answers nothing, and that is when the pace matters most.
const MAX_SILENCE: Duration = Duration::from_secs(20);

pub(super) struct Standings {
    latest: watch::Receiver<[Standing; METERS]>,
    wanted: [Arc<Notify>; METERS],
    asked_all_at: Option<Instant>,
    /// Dropping the set ends the tasks.
    _askers: JoinSet<()>,
}

impl Standings {
    pub(super) fn watch(broker: &Broker, partition: Partition) -> Self {
        let (sender, latest) = watch::channel([Standing::Unknown; METERS]);
        let wanted = [(); METERS].map(|()| Arc::new(Notify::new()));
        let mut askers = JoinSet::new();
        for (meter, wanted) in wanted.iter().cloned().enumerate() {
            let broker = broker.clone();
            let sender = sender.clone();
            askers.spawn(async move {
                loop {
                    let is_away = sender.borrow()[meter] == Standing::Away;
                    let patience = if is_away { Duration::ZERO } else { MAX_SILENCE };
                    let standing = ask(&broker, partition, SERVICES[meter], patience).await;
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

    pub(super) fn latest(&mut self) -> [Standing; METERS] {
        *self.latest.borrow_and_update()
    }

    /// Asks those whose meters are filling, and now and then the others if the log `has_grown`.
    pub(super) fn ask(&mut self, are_filling: [bool; METERS], has_grown: bool) {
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

/// The position of the last of `services`. One that runs and does not answer is asked again for `patience`.
async fn ask(
    broker: &Broker,
    partition: Partition,
    services: &[&str],
    patience: Duration,
) -> Standing {
    let started = Instant::now();
    let asking = services.iter().map(|service| async move {
        loop {
            match requests::ask_progress(broker, partition, service).await {
                Ok(progress) => return progress.problem.is_none().then_some(progress.position),
                Err(cause) if cause == requests::not_running(service) => return None,
                Err(_) if started.elapsed() >= patience => return None,
                Err(_) => sleep(AWAY_PAUSE).await,
            }
        }
    });
    let positions = join_all(asking).await;
    // `None` is the least.
    let least = positions.into_iter().min().flatten();
    least.map_or(Standing::Away, Standing::At)
}
