//! Streams of values by key, for what can be made again from the logs.

use async_nats::{HeaderMap, Request, header, jetstream::stream};
use bytes::Bytes;
use tollgate_log::{Broker, Partition, Unavailable, api::Which};

pub const SNAPSHOTS: Cache = Cache {
    stream: "TOLLGATE_SNAPSHOTS",
    root: "tollgate.snapshot",
    values_change: true,
};
/// Apart from the snapshots, which come and go, and would leave holes in the broker's files around its pages.
pub const IDS: Cache = Cache {
    stream: "TOLLGATE_IDS",
    root: "tollgate.ids",
    values_change: false,
};

pub struct Cache {
    pub stream: &'static str,
    root: &'static str,
    /// If so, a replica that lags may hold a key's earlier value.
    values_change: bool,
}

/// One owner's values, by key. Each replaces the one before.
pub trait CacheStore: Clone + Send + Sync + 'static {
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
    stream: &'static str,
    prefix: String,
    values_change: bool,
}

impl Cache {
    pub fn subjects_of(&self, partition: Partition) -> String {
        format!("{}.{partition}.>", self.root)
    }

    pub async fn create(&self, broker: &Broker) -> Result<(), Unavailable> {
        let config = stream::Config {
            name: self.stream.into(),
            subjects: vec![format!("{}.>", self.root)],
            max_messages_per_subject: 1,
            ..Default::default()
        };
        broker.create_stream(config).await
    }

    pub async fn open(
        &self,
        broker: &Broker,
        partition: Partition,
        owner: &str,
    ) -> Result<Bucket, Unavailable> {
        self.create(broker).await?;
        Ok(Bucket {
            broker: broker.clone(),
            stream: self.stream,
            values_change: self.values_change,
            prefix: format!("{}.{partition}.{owner}", self.root),
        })
    }
}

impl CacheStore for Bucket {
    fn max_bytes(&self) -> usize {
        // Smaller than it could be, since the service's commits share the connection.
        self.broker.max_message_bytes().min(256 * 1024)
    }

    async fn get(&self, key: &str) -> Result<Option<(u64, Bytes)>, Unavailable> {
        let subject = format!("{}.{key}", self.prefix);
        let which = match self.values_change {
            true => Which::LastOn(&subject),
            false => Which::OnlyOn(&subject),
        };
        let found = self.broker.stored(self.stream, which);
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
                "NATS stream {}: {}",
                self.stream, refusal.description
            ))),
        }
    }
}
