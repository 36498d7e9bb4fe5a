//! `/healthz`, `/readyz` and `/metrics`, for a service that has no routes of its own.

use axum::{
    Router,
    http::{StatusCode, header},
    routing::get,
};
use tollgate_host::{health, metrics};
use tollgate_log::Broker;

pub(crate) fn router(broker: &Broker, has_partitions: bool) -> Router {
    let for_ready = broker.clone();
    let for_metrics = broker.clone();
    let ready = async move || match health::ready(&for_ready, has_partitions) {
        Ok(()) => (StatusCode::OK, "ok\n".into()),
        Err(problem) => (StatusCode::SERVICE_UNAVAILABLE, format!("{problem}\n")),
    };
    let metrics = async move || {
        (
            [(header::CONTENT_TYPE, metrics::CONTENT_TYPE)],
            health::metrics(&for_metrics).await,
        )
    };
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics))
}
