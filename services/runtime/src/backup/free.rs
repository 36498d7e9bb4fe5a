//! Deletes what an archived partition left on the broker.

use async_nats::Request;
use serde::de::IgnoredAny;
use serde_json::json;
use tollgate_events::{Id, decision::Service};

use crate::{Broker, INPUT_LOG, Partition, Store, Unavailable, names, snapshot};

impl Broker {
    /// Its logs, its snapshots and its worlds' names. This takes a user who may delete, and is safe to repeat.
    pub async fn free(&self, partition: Partition, worlds: &[Id]) -> Result<(), Unavailable> {
        for log in Service::ALL
            .iter()
            .map(|service| service.as_str())
            .chain([INPUT_LOG])
        {
            self.destroy(
                "DELETE",
                self.stream(partition, log).await?.name(),
                Request::new(),
            )
            .await?;
        }
        let names = worlds
            .iter()
            .map(|world| (names::STREAM, names::subjects_of(world)));
        for (stream, filter) in names.chain([(snapshot::STREAM, snapshot::subjects_of(partition))])
        {
            self.destroy(
                "PURGE",
                stream,
                Request::new().payload(json!({ "filter": filter }).to_string().into()),
            )
            .await?;
        }
        Ok(())
    }

    async fn destroy(&self, how: &str, stream: &str, request: Request) -> Result<(), Unavailable> {
        match self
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
}
