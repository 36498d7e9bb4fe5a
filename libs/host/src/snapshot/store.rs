//! Where snapshots are kept.

use std::sync::OnceLock;

use async_nats::{HeaderMap, Request, header, jetstream::stream};
use bytes::Bytes;
use serde_json::json;
use tollgate_log::{Broker, Partition, Unavailable};

use super::{Pace, Snapshots};
use crate::metrics::Labels;

pub const STREAM: &str = "TOLLGATE_SNAPSHOTS";

static BUILD: OnceLock<&str> = OnceLock::new();

/// Names the code of this program. It uses only the snapshots that were made under the same name.
pub fn set_build(build: &'static str) {
    BUILD.get_or_init(|| build);
}

/// One service's values, by key. Each replaces the one before.
pub trait SnapshotStore: Clone + Send + Sync + 'static {
    fn max_bytes(&self) -> usize;

    /// With its revision, which is above zero.
    fn get(
        &self,
        key: &str,
    ) -> impl Future<Output = Result<Option<(u64, Bytes)>, Unavailable>> + Send;

    /// False if the key is no longer at `revision`. That only saves work: some brokers let two writers through.
    fn put(
        &self,
        key: &str,
        value: Bytes,
        revision: Option<u64>,
    ) -> impl Future<Output = Result<bool, Unavailable>> + Send;
}

#[derive(Clone)]
pub struct Bucket {
    broker: Broker,
    prefix: String,
}

pub fn subjects_of(partition: Partition) -> String {
    format!("tollgate.snapshot.{partition}.>")
}

pub async fn open(
    broker: &Broker,
    partition: Partition,
    service: &'static str,
) -> Result<Snapshots<Bucket>, Unavailable> {
    let name = STREAM.into();
    let subjects = vec!["tollgate.snapshot.>".into()];
    broker
        .create_stream(stream::Config {
            name,
            subjects,
            max_messages_per_subject: 1,
            ..Default::default()
        })
        .await?;
    let bucket = Bucket {
        broker: broker.clone(),
        prefix: format!("tollgate.snapshot.{partition}.{service}"),
    };
    Ok(Snapshots::new(
        bucket,
        Pace::default(),
        Labels { service, partition },
        BUILD
            .get()
            .expect("the program names its build when it starts"),
    ))
}

impl SnapshotStore for Bucket {
    fn max_bytes(&self) -> usize {
        // Smaller than it could be, since the service's commits share the connection.
        self.broker.max_message_bytes().min(256 * 1024)
    }

    async fn get(&self, key: &str) -> Result<Option<(u64, Bytes)>, Unavailable> {
        let found = self.broker.direct_get(
            STREAM,
            json!({ "last_by_subj": format!("{}.{key}", self.prefix) }),
        );
        Ok(found.await?.map(|stored| (stored.seq, stored.payload)))
    }

    async fn put(
        &self,
        key: &str,
        value: Bytes,
        revision: Option<u64>,
    ) -> Result<bool, Unavailable> {
        let mut request = Request::new().payload(value);
        if let Some(revision) = revision {
            let mut headers = HeaderMap::new();
            headers.insert(
                header::NATS_EXPECTED_LAST_SUBJECT_SEQUENCE,
                revision.to_string(),
            );
            request = request.headers(headers);
        }
        match self
            .broker
            .call::<serde::de::IgnoredAny>(format!("{}.{key}", self.prefix), request)
            .await?
        {
            Ok(_) => Ok(true),
            Err(refusal) if refusal.is_wrong_sequence() => Ok(false),
            Err(refusal) => Err(Unavailable(format!(
                "NATS stream {STREAM}: {}",
                refusal.description
            ))),
        }
    }
}
