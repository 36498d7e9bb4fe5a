//! What the gateway knows of how each partition's services stand.

use std::{
    collections::{BTreeMap, BTreeSet},
    convert::Infallible,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use futures_util::future::join_all;
use tokio::sync::mpsc;
use tollgate_events::Service;
use tollgate_host::{
    health::{self, Standing},
    metrics::Labels,
    requests,
};
use tollgate_log::{Broker, Halt, LogError, Partition, Unavailable};
use tollgate_protocol::status::{GATEWAY, HoldUp, PROJECTOR, TOWN_PROJECTOR};

use crate::state::Gateway;

const INTERVAL: Duration = Duration::from_secs(2);
const HALT_POLL_INTERVAL: Duration = Duration::from_millis(200);

/// The other services' latest answers. `/readyz` and `/metrics` take no token and must not wait for a service that is
/// frozen, so they do not ask for themselves.
#[derive(Default)]
pub(crate) struct Survey(Mutex<BTreeMap<Partition, (Instant, Standings)>>);

type Standings = Vec<(Labels, Standing)>;

impl Survey {
    /// `None` until the services of each of `partitions` have been asked.
    pub(crate) fn latest(&self, partitions: &[Partition]) -> Option<Standings> {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let each = partitions
            .iter()
            .map(|partition| Some(all.get(partition)?.1.clone()));
        Some(each.collect::<Option<Vec<_>>>()?.concat())
    }

    /// The answers are kept, so that `/readyz` is never behind what `status` has said.
    pub(crate) async fn ask(&self, broker: &Broker, partition: Partition) -> Standings {
        let asked_at = Instant::now();
        let standings = ask_services(broker, partition).await;
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if all.get(&partition).is_none_or(|(at, _)| *at < asked_at) {
            all.insert(partition, (asked_at, standings.clone()));
        }
        standings
    }
}

pub(crate) async fn keep_current(gateway: &Gateway) -> Infallible {
    loop {
        let partitions = gateway.control.partitions().into_iter();
        join_all(partitions.map(|partition| gateway.survey.ask(&gateway.broker, partition))).await;
        tokio::time::sleep(INTERVAL).await;
    }
}

/// Those on which this gateway has halted, or a service has said that it has.
pub(crate) fn halted_partitions(gateway: &Gateway) -> BTreeSet<Partition> {
    let has_said_so = |partition| {
        let mut services = gateway.survey.latest(&[partition]).into_iter().flatten();
        services.any(|(_, standing)| standing.reason == Some(HoldUp::Halted))
    };
    let partitions = gateway.control.partitions().into_iter();
    partitions
        .filter(|partition| has_halted(gateway, *partition) || has_said_so(*partition))
        .collect()
}

async fn ask_services(broker: &Broker, partition: Partition) -> Standings {
    let mut names = Vec::from_iter(Service::ALL.iter().map(|service| service.as_str()));
    names.extend([PROJECTOR, TOWN_PROJECTOR]);
    join_all(names.into_iter().map(|service| async move {
        let standing = requests::ask_progress(broker, partition, service)
            .await
            .unwrap_or_else(|silence| Standing::default().held_up(HoldUp::Silent, silence));
        (Labels { service, partition }, standing)
    }))
    .await
}

pub(crate) fn own_labels(partition: Partition) -> Labels {
    Labels {
        service: GATEWAY,
        partition,
    }
}

/// Starts the partition's writer, unless it is running.
pub(crate) fn own_standing(gateway: &Gateway, partition: Partition) -> Standing {
    gateway.writers.start(partition);
    health::standing(&gateway.broker, own_labels(partition))
        .unwrap_or_else(|| Standing::default().held_up(HoldUp::Starting, "starting"))
}

/// Lets the console ask the gateway as it asks any service.
pub(crate) async fn answer_for(gateway: Arc<Gateway>, partition: Partition) {
    let broker = gateway.broker.clone();
    let standing = move || {
        (!gateway.control.is_archived(partition)).then(|| own_standing(&gateway, partition))
    };
    if let Err(Unavailable(cause)) =
        requests::answer_progress(&broker, own_labels(partition), standing).await
    {
        tracing::warn!("cannot answer for partition {partition}: {cause}");
    }
}

/// Returns when every partition has halted.
pub(crate) async fn until_unable_to_serve(
    gateway: &Gateway,
    halts: &mut mpsc::UnboundedReceiver<Halt>,
) -> LogError {
    let mut last_halt = None;
    loop {
        tokio::select! {
            Some(halt) = halts.recv() => {
                tracing::error!("a partition {halt}");
                last_halt = Some(halt);
            }
            () = tokio::time::sleep(HALT_POLL_INTERVAL) => {}
        }
        let all_have_halted = || {
            let partitions = gateway.control.partitions();
            (partitions.into_iter()).all(|partition| has_halted(gateway, partition))
        };
        if let Some(halt) = last_halt.take_if(|_| all_have_halted()) {
            return halt.into();
        }
    }
}

fn has_halted(gateway: &Gateway, partition: Partition) -> bool {
    health::standing(&gateway.broker, own_labels(partition))
        .is_some_and(|standing| standing.reason == Some(HoldUp::Halted))
}
