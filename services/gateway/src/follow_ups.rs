//! Stores the follow-ups that payout and the town raise, which is how their news reaches the services that do not
//! read their logs.
//!
//! A service keeps each until it sees it in the input log, so one that is lost on the way is only asked for again.

use std::{sync::Arc, time::Duration};

use futures_util::StreamExt;
use serde_json::json;
use tokio::sync::watch;
use tollgate_decider::follow_ups::Pending;
use tollgate_engine::admission::Candidate;
use tollgate_events::Service;
use tollgate_host::{requests, subjects};
use tollgate_log::{Broker, Partition, Unavailable};

use crate::state::Gateway;

/// The live subjects may miss a hint.
const INTERVAL: Duration = Duration::from_secs(1);

/// Each stores up to 500, so these cover the largest request.
const MAX_ROUNDS: usize = 40;
const RAISERS: [Service; 2] = [Service::Payout, Service::Town];

/// It changes when any service raises one.
pub(crate) async fn hints(broker: &Broker) -> Result<watch::Receiver<()>, Unavailable> {
    let mut raised = broker
        .subscribe(format!("{}.*.follow_up.raised", subjects::LIVE))
        .await?;
    let (hint, hints) = watch::channel(());
    tokio::spawn(async move { while raised.next().await.is_some() && hint.send(()).is_ok() {} });
    Ok(hints)
}

/// Each service has a task of its own, so that one which is away holds up no other's.
pub(crate) fn carry_for(gateway: &Arc<Gateway>, partition: Partition, hints: &watch::Receiver<()>) {
    for service in RAISERS {
        tokio::spawn(carry(gateway.clone(), partition, service, hints.clone()));
    }
}

async fn carry(
    gateway: Arc<Gateway>,
    partition: Partition,
    service: Service,
    mut hints: watch::Receiver<()>,
) {
    while !*gateway.stopping.borrow() {
        tokio::select! {
            Ok(()) = hints.changed() => {}
            () = tokio::time::sleep(INTERVAL) => {}
        }
        let mut position = 0;
        // `status` reports a service that is away, and the next round makes up for this one.
        while !gateway.control.is_archived(partition)
            && let Ok(Some(stored)) = store_due(&gateway, partition, service, position).await
            && stored > position
        {
            position = stored;
        }
    }
}

/// Where each is in the input log, once all that are due before it are stored. `None` for one that an export is to
/// supply, or that is far behind.
pub(crate) async fn locate(
    gateway: &Gateway,
    partition: Partition,
    raised: &[Pending],
) -> Result<Vec<Option<u64>>, Unavailable> {
    let mut position = 0;
    let mut found = vec![None; raised.len()];
    for _ in 0..MAX_ROUNDS {
        let mut has_stored = false;
        for service in RAISERS {
            if raised.iter().any(|one| one.data().by == service) {
                has_stored |= store_due(gateway, partition, service, position)
                    .await?
                    .is_some();
            }
        }
        let sought = Vec::from_iter(
            raised
                .iter()
                .map(|one| Candidate::sought(one.clone().into())),
        );
        let stored = gateway
            .writers
            .queue(partition, sought, None, true)
            .await?
            .stored()
            .await?;
        position = stored.tip.position;
        found = Vec::from_iter(stored.verdicts.into_iter().map(|(_, position)| position));
        if !has_stored || !found.contains(&None) {
            break;
        }
    }
    Ok(found)
}

/// Asks once the service has read the input log up to `position`. Gives where that log then ends, if any were due.
async fn store_due(
    gateway: &Gateway,
    partition: Partition,
    service: Service,
    position: u64,
) -> Result<Option<u64>, Unavailable> {
    let query = json!({ "world": "-", "topic": "follow_ups" });
    let answer = requests::ask_service(
        &gateway.broker,
        service.as_str(),
        partition,
        position,
        &query,
    )
    .await?;
    let due = answer
        .map_err(|unanswered| format!("{unanswered:?}"))
        .and_then(|due| {
            serde_json::from_value::<Vec<Pending>>(due).map_err(|error| error.to_string())
        })
        .inspect_err(|cause| tracing::warn!("cannot read the follow-ups of {service}: {cause}"));
    let candidates = Vec::from_iter(
        due.into_iter()
            .flatten()
            .map(|one| Candidate::new(one.into())),
    );
    if candidates.is_empty() {
        return Ok(None);
    }
    let write = gateway
        .writers
        .queue(partition, candidates, None, false)
        .await?;
    Ok(Some(write.stored().await?.tip.position))
}
