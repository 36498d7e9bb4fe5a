//! Load that is offered on a fixed schedule, however slowly it is taken. Each wait counts from the
//! time when its request was due.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use serde::Serialize;
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{Instant, sleep, sleep_until},
};
use tollgate_protocol::{answer::Status, status::PROJECTOR};

use crate::{harness::Harness, processes, verify::verify_wallets, workload::Workload};

const LATENCY_RATE: u64 = 5000;
const LATENCY_BATCH: u64 = 25;
const OVERLOAD_BATCH: u64 = 2000;

#[derive(Serialize)]
pub(crate) struct Latency {
    pub per_second: u64,
    /// The time until `?wait=true` answers with the receipts.
    pub receipt_ms: Percentiles,
    pub sql_ms: Percentiles,
}

#[derive(Serialize)]
pub(crate) struct Percentiles {
    pub p50: f64,
    pub p99: f64,
}

#[derive(Serialize)]
pub(crate) struct Overload {
    pub offered_per_second: f64,
    pub accepted_per_second: f64,
    /// The most inputs that were stored and not yet paid.
    pub most_backlog: u64,
    pub memory_mb: Option<u64>,
    /// How many actions were sent. Each was checked to be paid once.
    pub actions: u64,
}

pub(crate) async fn latency(
    harness: &Harness<'_>,
    workload: &mut Workload,
    time: Duration,
) -> Result<Latency> {
    let gap = Duration::from_secs(1).mul_f64(LATENCY_BATCH as f64 / LATENCY_RATE as f64);
    // Each player is in one request at a time, so that requests may overtake each other.
    let bodies = workload.bodies(time.div_duration_f64(gap).ceil() as u64, LATENCY_BATCH)?;
    let first = harness.stored_inputs().await?;
    let (projected, _) = watch::channel(0);
    let started = Instant::now() + gap;
    let mut requests = JoinSet::new();
    let projected = Arc::new(projected);
    let sending = async {
        for (index, body) in (0..).zip(bodies) {
            let due = started + gap * index;
            sleep_until(due).await;
            let gateway = harness.gateway.clone();
            let mut projected = projected.subscribe();
            requests.spawn(async move {
                let replies = gateway.send_and_wait(body.into()).await?;
                let receipt = due.elapsed();
                ensure!(
                    replies.iter().all(|reply| !reply.events.is_empty()),
                    "an action had no result"
                );
                projected
                    .wait_for(|position| *position >= first + u64::from(index + 1) * LATENCY_BATCH)
                    .await?;
                Ok((receipt, due.elapsed()))
            });
        }
        requests
            .join_all()
            .await
            .into_iter()
            .collect::<Result<(Vec<_>, Vec<_>)>>()
    };
    let watching = async {
        loop {
            projected.send_replace(harness.position_of(PROJECTOR).await.unwrap_or(0));
            sleep(Duration::from_millis(5)).await;
        }
    };
    let (receipts, rows) = tokio::select! {
        waits = sending => waits?,
        never = watching => never,
    };
    Ok(Latency {
        per_second: LATENCY_RATE,
        receipt_ms: Percentiles::of(receipts),
        sql_ms: Percentiles::of(rows),
    })
}

/// One sender offers twice the rate `carried`, in order.
pub(crate) async fn overload(
    harness: &Harness<'_>,
    workload: &mut Workload,
    carried: f64,
    time: Duration,
) -> Result<Overload> {
    let offered_per_second = 2.0 * carried;
    let gap = Duration::from_secs_f64(OVERLOAD_BATCH as f64 / offered_per_second);
    let bodies = workload.bodies(time.div_duration_f64(gap).ceil() as u64, OVERLOAD_BATCH)?;
    let started = Instant::now();
    let actions = bodies.len() as u64 * OVERLOAD_BATCH;
    let mut most_backlog = 0;
    for (index, body) in (0..).zip(bodies) {
        sleep_until(started + gap * index).await;
        let answers = harness.gateway.send(body.into()).await?;
        ensure!(
            answers
                .results
                .iter()
                .all(|answer| answer.status != Status::Rejected),
            "an action was rejected"
        );
        if index % 8 == 0
            && let Some((tip, paid)) = answers
                .positions
                .first()
                .zip(harness.position_of("payout").await)
        {
            most_backlog = most_backlog.max(tip.position.saturating_sub(paid));
        }
    }
    let accepted_per_second = actions as f64 / started.elapsed().as_secs_f64();
    let memory_mb = processes::memory_mb(harness);
    harness.gateway.wait_for_all().await?;
    verify_wallets(harness, workload).await?;
    Ok(Overload {
        offered_per_second,
        accepted_per_second,
        most_backlog,
        memory_mb,
        actions,
    })
}

impl Percentiles {
    fn of(mut waits: Vec<Duration>) -> Self {
        waits.sort_unstable();
        let at = |percent: usize| {
            waits
                .get(waits.len() * percent / 100)
                .map_or(0.0, |wait| wait.as_secs_f64() * 1000.0)
        };
        Self {
            p50: at(50),
            p99: at(99),
        }
    }
}
