//! A JetStream stream as a [`Store`].
//!
//! Messages are fetched by number. With no consumer there is nothing on the broker to lose, restart from the
//! wrong place, or fall silent after a reconnect.

use std::time::Duration;

use async_nats::{HeaderMap, Request, header::NATS_EXPECTED_LAST_SEQUENCE};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use futures_util::StreamExt;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{Instant, sleep_until, timeout_at},
};

use crate::{
    Broker, Logs, Message, Partition, Store, Unavailable, broker::Address, frame::FORMAT, version,
    writes::refused,
};

const FORMAT_HEADER: &str = "Tollgate-Format";
/// A writer can die between its append and saying so, so readers also look by themselves.
const POLL: Duration = Duration::from_millis(500);

pub struct Stream {
    broker: Broker,
    address: Address,
    hints: watch::Receiver<Option<u64>>,
    /// Dropping the set ends the task.
    _listener: JoinSet<()>,
}

#[derive(Deserialize)]
struct Acknowledgement {
    seq: u64,
}

#[derive(Deserialize)]
struct Info {
    state: InfoState,
    cluster: Option<InfoCluster>,
}

#[derive(Deserialize)]
struct InfoState {
    last_seq: u64,
}

#[derive(Deserialize)]
struct InfoCluster {
    leader: Option<String>,
}

#[derive(Deserialize)]
struct Got {
    message: Encoded,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Encoded {
    hdrs: String,
    data: String,
}

impl Stream {
    pub(crate) async fn open(broker: Broker, address: Address) -> Result<Self, Unavailable> {
        let mut messages = broker.subscribe(address.hints.clone()).await?;
        let (heard, hints) = watch::channel(None);
        let mut listener = JoinSet::new();
        // Taken at once, since a message left waiting holds the whole buffer that it arrived in.
        listener.spawn(async move {
            while let Some(hint) = messages.next().await {
                heard.send_replace(serde_json::from_slice(&hint.payload).ok());
            }
        });
        Ok(Self {
            broker,
            address,
            hints,
            _listener: listener,
        })
    }

    /// As [`Store::append`], for a copy of any message.
    pub async fn put(&self, after_seq: u64, message: Message) -> Result<(), Unavailable> {
        // The client may have connected to another server since it was first checked.
        version::check(&self.broker.client)?;
        let mut headers = HeaderMap::new();
        headers.insert(NATS_EXPECTED_LAST_SEQUENCE, after_seq.to_string());
        if message.marked_as_commit {
            headers.insert(FORMAT_HEADER, FORMAT.to_string());
        }
        let bytes = message.payload.len();
        let request = Request::new().headers(headers).payload(message.payload);
        let answer = self.broker.call(self.address.subject.clone(), request);
        let stream = &self.address.stream;
        let writes = &self.broker.writes;
        let failed = |cause| {
            writes.note_failed(&self.address, after_seq, &cause);
            writes.doubt(bytes);
            cause
        };
        let Acknowledgement { seq } = match answer.await {
            Ok(Ok(acknowledgement)) => acknowledgement,
            // Neither a rival nor a lost connection says anything of the broker's storage.
            Ok(Err(refusal)) if refusal.is_wrong_sequence() => {
                return Err(refused(stream, &refusal.description));
            }
            Err(silence) if !self.broker.is_connected() => return Err(silence),
            Ok(Err(refusal)) => return Err(failed(refused(stream, &refusal.description))),
            Err(silence) => return Err(failed(silence)),
        };
        writes.note_stored(stream);
        if seq != after_seq + 1 {
            return Err(self.trouble(&format!("acknowledged message {seq} after {after_seq}")));
        }
        // Only a hint: if it is lost, readers find the commit when they next poll.
        let _ = self
            .broker
            .client
            .publish(self.address.hints.clone(), seq.to_string().into())
            .await;
        Ok(())
    }

    /// Slower than a direct get, but only the leader answers.
    async fn fetch_from_leader(&self, seq: u64) -> Result<Option<Message>, Unavailable> {
        let request = Request::new().payload(json!({ "seq": seq }).to_string().into());
        let subject = format!("$JS.API.STREAM.MSG.GET.{}", self.address.stream);
        let Encoded { hdrs, data } = match self.broker.call::<Got>(subject, request).await? {
            Ok(got) => got.message,
            Err(refusal) if refusal.is_no_such_message() => return Ok(None),
            Err(refusal) => return Err(self.trouble(&refusal.description)),
        };
        let decode = |text| {
            BASE64_STANDARD
                .decode(text)
                .map_err(|error| self.trouble(&error.to_string()))
        };
        let marked_as_commit =
            memchr::memmem::find(&decode(hdrs)?, FORMAT_HEADER.as_bytes()).is_some();
        Ok(Some(Message {
            payload: decode(data)?.into(),
            marked_as_commit,
        }))
    }

    async fn call<T: DeserializeOwned>(
        &self,
        subject: String,
        request: Request,
    ) -> Result<T, Unavailable> {
        self.broker
            .call(subject, request)
            .await?
            .map_err(|refusal| self.trouble(&refusal.description))
    }

    fn trouble(&self, what: &str) -> Unavailable {
        Unavailable(format!("NATS stream {}: {what}", self.address.stream))
    }
}

impl Broker {
    /// A log of a partition that the control log lists. It is not created here: one that is gone must be noticed.
    pub async fn stream(&self, partition: Partition, log: &str) -> Result<Stream, Unavailable> {
        Stream::open(self.clone(), Address::of(partition, log)).await
    }

    pub async fn control_stream(&self) -> Result<Stream, Unavailable> {
        let address = Address::at("control");
        self.create_log(&address).await?;
        Stream::open(self.clone(), address).await
    }
}

impl Logs for Broker {
    type Store = Stream;

    async fn log(&self, partition: Partition, log: &str) -> Result<Stream, Unavailable> {
        self.stream(partition, log).await
    }
}

impl Store for Stream {
    fn name(&self) -> &str {
        &self.address.stream
    }

    fn max_message_bytes(&self) -> usize {
        self.broker.max_message_bytes()
    }

    fn patience(&self) -> Duration {
        // A node that is cut off goes on answering as the leader for up to 20 s.
        Duration::from_secs(if self.broker.is_clustered() { 45 } else { 3 })
    }

    async fn append(&self, after_seq: u64, payload: Bytes) -> Result<(), Unavailable> {
        self.put(
            after_seq,
            Message {
                payload,
                marked_as_commit: true,
            },
        )
        .await
    }

    async fn fetch(&self, seq: u64) -> Result<Option<Message>, Unavailable> {
        match self
            .broker
            .direct_get(&self.address.stream, json!({ "seq": seq }))
            .await?
        {
            Some(stored) => Ok(Some(Message {
                marked_as_commit: stored.headers.get(FORMAT_HEADER).is_some(),
                payload: stored.payload,
            })),
            None => self.fetch_from_leader(seq).await,
        }
    }

    async fn last_seq(&self) -> Result<u64, Unavailable> {
        let info: Info = self
            .call(
                format!("$JS.API.STREAM.INFO.{}", self.address.stream),
                Request::new(),
            )
            .await?;
        // With no leader a replica answers, and it may be behind.
        if info
            .cluster
            .is_some_and(|cluster| cluster.leader.is_none_or(|leader| leader.is_empty()))
        {
            return Err(self.trouble("it has no leader"));
        }
        let last_seq = info.state.last_seq;
        (self.broker.writes).note_last_seq(&self.address.stream, last_seq);
        Ok(last_seq)
    }

    fn hinted_seq(&self) -> Option<u64> {
        *self.hints.borrow()
    }

    async fn changed(&mut self) {
        let next_poll = Instant::now() + POLL;
        if let Ok(Err(_no_more_hints)) = timeout_at(next_poll, self.hints.changed()).await {
            sleep_until(next_poll).await;
        }
    }
}
