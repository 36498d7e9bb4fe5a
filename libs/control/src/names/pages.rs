//! The stream of names. Each message is a page of them, and takes the place of the page's last version.

use async_nats::{HeaderMap, Request, header, jetstream::stream};
use serde::de::IgnoredAny;
use tollgate_events::{Map, to_json};
use tollgate_log::{
    Broker, Unavailable,
    api::{Which, trouble},
};

pub const STREAM: &str = "TOLLGATE_NAMES";
const SUBJECT_PREFIX: &str = "tollgate.names.";

/// Names by key. `None` is one that was erased.
pub(super) type Entries = Map<String, Option<String>>;

#[derive(Clone, Default)]
pub(super) struct Page {
    pub number: u32,
    pub entries: Entries,
}

#[derive(Clone)]
pub(super) struct Pages {
    pub broker: Broker,
}

impl Pages {
    pub(super) async fn open(broker: &Broker) -> Result<Self, Unavailable> {
        let config = stream::Config {
            name: STREAM.into(),
            subjects: vec![format!("{SUBJECT_PREFIX}*")],
            // This is what erases a name: the services may not delete messages.
            max_messages_per_subject: 1,
            ..stream::Config::default()
        };
        broker.create_stream(config).await?;
        Ok(Self {
            broker: broker.clone(),
        })
    }

    pub(super) async fn last_seq(&self) -> Result<u64, Unavailable> {
        let last_seq = self.broker.last_seq(STREAM).await?;
        last_seq.ok_or_else(|| trouble(STREAM, "it is gone"))
    }

    /// With the number of its message. The page is `None` for a message that holds none.
    pub(super) async fn read(
        &self,
        which: Which<'_>,
    ) -> Result<Option<(u64, Option<Page>)>, Unavailable> {
        let Some(stored) = self.broker.stored(STREAM, which).await? else {
            return Ok(None);
        };
        let number = stored.subject.strip_prefix(SUBJECT_PREFIX);
        let page = number
            .and_then(|number| number.parse().ok())
            .zip(serde_json::from_slice(&stored.payload).ok())
            .map(|(number, entries)| Page { number, entries });
        if page.is_none() {
            let seq = stored.seq;
            tracing::warn!("message {seq} of {STREAM} is no page of names, and is passed over");
        }
        Ok(Some((stored.seq, page)))
    }

    /// False if the stream no longer ends at `after_seq`.
    pub(super) async fn write(&self, after_seq: u64, page: &Page) -> Result<bool, Unavailable> {
        let mut headers = HeaderMap::new();
        headers.insert(header::NATS_EXPECTED_LAST_SEQUENCE, after_seq.to_string());
        let request = Request::new()
            .headers(headers)
            .payload(to_json(&page.entries).into());
        let subject = format!("{SUBJECT_PREFIX}{}", page.number);
        match self.broker.call::<IgnoredAny>(subject, request).await? {
            Ok(_) => Ok(true),
            Err(refusal) if refusal.is_wrong_sequence() => Ok(false),
            Err(refusal) => Err(trouble(STREAM, refusal.description)),
        }
    }
}
