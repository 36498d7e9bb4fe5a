//! Deletes what an archived partition left on the broker.

use async_nats::Request;
use serde::de::IgnoredAny;
use serde_json::json;
use tollgate_control::names;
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
    let names = worlds
        .iter()
        .map(|world| (names::STREAM, names::subjects_of(world)));
    let caches =
        [cache::SNAPSHOTS, cache::IDS].map(|cache| (cache.stream, cache.subjects_of(partition)));
    for (stream, filter) in names.chain(caches) {
        destroy(
            broker,
            "PURGE",
            stream,
            Request::new().payload(json!({ "filter": filter }).to_string().into()),
        )
        .await?;
    }
    Ok(())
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
