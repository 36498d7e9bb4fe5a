//! Deletes what an archived partition left on the broker.

use async_nats::Request;
use serde::de::IgnoredAny;
use serde_json::json;
use tollgate_control::names::Names;
use tollgate_events::Id;
use tollgate_host::cache;
use tollgate_log::{Broker, Partition, Store, Unavailable};

/// Its logs, its caches and its worlds' names. This takes a user who may delete, and is safe to repeat.
pub async fn free(broker: &Broker, partition: Partition, worlds: &[Id]) -> Result<(), Unavailable> {
    for log in tollgate_host::LOGS {
        destroy(
            broker,
            "DELETE",
            broker.stream(partition, log).await?.name(),
            Request::new(),
        )
        .await?;
    }
    for cache in [cache::SNAPSHOTS, cache::IDS] {
        let filter = cache.subjects_of(partition);
        destroy(
            broker,
            "PURGE",
            cache.stream,
            Request::new().payload(json!({ "filter": filter }).to_string().into()),
        )
        .await?;
    }
    Names::open(broker).await?.forget(worlds).await
}

async fn destroy(
    broker: &Broker,
    how: &str,
    stream: &str,
    request: Request,
) -> Result<(), Unavailable> {
    match broker
        .call::<IgnoredAny>(format!("$JS.API.STREAM.{how}.{stream}"), request)
        .await?
    {
        Err(refusal) if !refusal.is_no_such_stream() => Err(Unavailable(format!(
            "NATS stream {stream}: {}",
            refusal.description
        ))),
        _ => Ok(()),
    }
}
