//! `GET /v1/status`, `GET /readyz` and `GET /metrics`.

use std::sync::Arc;

use aide::transform::TransformOperation;
use axum::{
    Json,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use futures_util::future::{join_all, try_join_all};
use tollgate_events::{Id, Service};
use tollgate_host::{health, metrics, requests};
use tollgate_log::{Partition, Unavailable};
use tollgate_protocol::status::{
    PROJECTOR, PartitionStatus, ServiceStatus, StackStatus, TOWN_PROJECTOR,
};

use crate::{problem::Problem, schemas::operation::Describe, state::Gateway};

pub(crate) async fn report(
    State(gateway): State<Arc<Gateway>>,
) -> Result<Json<StackStatus>, Problem> {
    let partitions = gateway
        .control
        .partitions()
        .into_iter()
        .map(|partition| of_partition(&gateway, partition));
    let partitions = try_join_all(partitions).await?;
    let healthy = partitions
        .iter()
        .flat_map(|partition| &partition.services)
        .all(|service| service.problem.is_none());
    Ok(Json(StackStatus {
        healthy,
        partitions,
    }))
}

/// Ready means able to store: NATS answers, and this gateway's partitions have been read.
pub(crate) async fn ready(State(gateway): State<Arc<Gateway>>) -> Result<&'static str, Problem> {
    let mut own = gateway.control.partitions();
    own.retain(|partition| gateway.may_place_in(*partition));
    try_join_all(
        own.into_iter()
            .map(|partition| gateway.writers.tip(partition)),
    )
    .await?;
    Ok("ok\n")
}

pub(crate) async fn metrics(State(gateway): State<Arc<Gateway>>) -> Response {
    let text = health::metrics(&gateway.broker).await;
    ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], text).into_response()
}

pub(crate) fn describe_metrics(operation: TransformOperation) -> TransformOperation {
    operation.reply::<String>(200, metrics::CONTENT_TYPE, "The metrics")
}

async fn of_partition(
    gateway: &Gateway,
    partition: Partition,
) -> Result<PartitionStatus, Unavailable> {
    let tip = gateway.writers.tip(partition).await?;
    let names = Service::ALL
        .iter()
        .map(|service| service.as_str())
        .chain([PROJECTOR, TOWN_PROJECTOR]);
    let services = join_all(
        names
            .collect::<Vec<_>>()
            .into_iter()
            .map(|service| async move {
                let (position, problem) =
                    match requests::ask_progress(&gateway.broker, partition, service).await {
                        Ok(progress) => (Some(progress.position), progress.problem),
                        Err(silence) => (None, Some(silence.to_string())),
                    };
                let lag = position.map(|position| tip.position.saturating_sub(position));
                ServiceStatus {
                    service: Id::literal(service),
                    position,
                    lag,
                    problem,
                }
            }),
    );
    Ok(PartitionStatus {
        partition,
        worlds: tip.worlds,
        position: tip.position,
        services: services.await,
    })
}
