//! How the work of this process stands, for `/readyz` and `/metrics`.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tollgate_events::Set;
use tollgate_log::{Broker, INPUT_LOG, Log, LogError, Partition};

use crate::metrics::{self, Labels};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    /// The last input whose results the service has stored.
    pub position: u64,
    /// What holds it up, if anything does.
    pub problem: Option<String>,
    /// Why the wall clock's strikes are held back, if they are. Events are still stored meanwhile.
    pub clock_hold: Option<String>,
}

/// A scrape must answer even while the broker does not.
const WAIT_FOR_TIP: Duration = Duration::from_secs(1);

static WORK: Mutex<Vec<(Labels, watch::Receiver<Progress>)>> = Mutex::new(Vec::new());

/// Takes one service's work on one partition into this process's health.
pub fn watch(labels: Labels) -> watch::Sender<Progress> {
    let (sender, progress) = watch::channel(Progress {
        problem: Some("starting".into()),
        ..Default::default()
    });
    WORK.lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push((labels, progress));
    sender
}

/// The error says what holds the process up. One that `has_partitions` is not ready before it has taken one up.
pub fn ready(broker: &Broker, has_partitions: bool) -> Result<(), String> {
    let work = work();
    if !broker.is_connected() {
        return Err("NATS is not connected".into());
    }
    if has_partitions && work.is_empty() {
        return Err("starting".into());
    }
    let problem = work
        .into_iter()
        .find_map(|(labels, progress)| Some(format!("{labels}: {}", progress.problem?)));
    problem.map_or(Ok(()), Err)
}

pub async fn metrics(broker: &Broker) -> String {
    let partitions: Set<_> = work().iter().map(|(labels, _)| labels.partition).collect();
    let tips = partitions
        .iter()
        .map(|partition| tokio::time::timeout(WAIT_FOR_TIP, tip(broker, *partition)));
    let tips = join_all(tips).await;
    for (labels, progress) in work() {
        let tip = partitions
            .get_index_of(&labels.partition)
            .and_then(|index| tips[index].as_ref().ok()?.clone().ok());
        labels.set_standing(
            progress.problem.is_none() && broker.is_connected(),
            tip.map(|tip| tip.saturating_sub(progress.position)),
        );
    }
    metrics::text()
}

fn work() -> Vec<(Labels, Progress)> {
    let mut work = WORK.lock().unwrap_or_else(PoisonError::into_inner);
    // Work ends when its partition is archived.
    work.retain(|(labels, progress)| {
        progress
            .has_changed()
            .inspect_err(|_| labels.forget())
            .is_ok()
    });
    work.iter()
        .map(|(labels, progress)| (*labels, progress.borrow().clone()))
        .collect()
}

async fn tip(broker: &Broker, partition: Partition) -> Result<u64, LogError> {
    Log::new(broker.stream(partition, INPUT_LOG).await?)
        .stored_position()
        .await
}
