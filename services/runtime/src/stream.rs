//! A JetStream stream as a [`Store`].
//!
//! Messages are fetched by number. With no consumer there is nothing on the broker to lose, restart from the
//! wrong place, or fall silent after a reconnect.

use std::{sync::Arc, time::Duration};

use async_nats::{HeaderMap, Request, StatusCode, header::NATS_EXPECTED_LAST_SEQUENCE};
use bytes::Bytes;
use futures_util::StreamExt;
use serde::{Deserialize, de::DeserializeOwned};
use tokio::{sync::Notify, task::JoinSet};

use crate::{Broker, Message, Store, Unavailable, broker::Address, frame::FORMAT};

const FORMAT_HEADER: &str = "Tollgate-Format";
/// A writer can die between its append and saying so, so readers also look by themselves.
const POLL: Duration = Duration::from_millis(500);
const MOST_MESSAGE_BYTES: usize = 1024 * 1024;
/// For the frame's header, and the headers of NATS on the way in and out.
const HEADROOM_BYTES: usize = 4096;

pub struct Stream {
    broker: Broker,
    address: Address,
    stirrings: Arc<Notify>,
    /// Dropping the set ends the task.
    _listener: JoinSet<()>,
}

#[derive(Deserialize)]
struct Refused {
    error: ApiError,
}

#[derive(Deserialize)]
struct ApiError {
    description: String,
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

impl Stream {
    pub(crate) async fn open(broker: Broker, address: Address) -> Result<Self, Unavailable> {
        let mut hints = broker.subscribe(address.stirred.clone()).await?;
        let (stirrings, mut listener) = (Arc::new(Notify::new()), JoinSet::new());
        let heard = stirrings.clone();
        // Taken at once, since a message left waiting holds the whole buffer that it arrived in.
        listener.spawn(async move {
            while hints.next().await.is_some() {
                heard.notify_one();
            }
        });
        Ok(Self { broker, address, stirrings, _listener: listener })
    }

    async fn call<T: DeserializeOwned>(&self, subject: String, request: Request) -> Result<T, Unavailable> {
        let reply = self.broker.request(subject, request).await?.payload;
        match serde_json::from_slice::<Refused>(&reply) {
            Ok(refused) => Err(self.trouble(&refused.error.description)),
            Err(_) => serde_json::from_slice(&reply).map_err(|error| self.trouble(&error.to_string())),
        }
    }

    fn trouble(&self, what: &str) -> Unavailable {
        Unavailable(format!("NATS stream {}: {what}", self.address.stream))
    }
}

impl Store for Stream {
    fn name(&self) -> &str {
        &self.address.stream
    }

    fn max_message_bytes(&self) -> usize {
        self.broker.client.max_payload().clamp(2 * HEADROOM_BYTES, MOST_MESSAGE_BYTES) - HEADROOM_BYTES
    }

    async fn append(&self, after_seq: u64, payload: Bytes) -> Result<(), Unavailable> {
        let mut headers = HeaderMap::new();
        headers.insert(NATS_EXPECTED_LAST_SEQUENCE, after_seq.to_string());
        headers.insert(FORMAT_HEADER, FORMAT.to_string());
        let request = Request::new().headers(headers).payload(payload);
        let Acknowledgement { seq } = self.call(self.address.subject.clone(), request).await?;
        if seq != after_seq + 1 {
            return Err(self.trouble(&format!("acknowledged message {seq} after {after_seq}")));
        }
        // Only a hint: if it is lost, readers find the commit when they next poll.
        let _ = self.broker.client.publish(self.address.stirred.clone(), Bytes::new()).await;
        Ok(())
    }

    async fn fetch(&self, seq: u64) -> Result<Option<Message>, Unavailable> {
        let subject = format!("$JS.API.DIRECT.GET.{}", self.address.stream);
        let reply = self
            .broker
            .request(subject, Request::new().payload(format!(r#"{{"seq":{seq}}}"#).into()))
            .await?;
        match reply.status {
            None | Some(StatusCode::OK) => {
                let marked_as_commit =
                    reply.headers.is_some_and(|headers| headers.get(FORMAT_HEADER).is_some());
                Ok(Some(Message { payload: reply.payload, marked_as_commit }))
            }
            Some(StatusCode::NOT_FOUND) => Ok(None),
            Some(status) => Err(self.trouble(&format!("{status} {}", reply.description.unwrap_or_default()))),
        }
    }

    async fn last_seq(&self) -> Result<u64, Unavailable> {
        let info: Info =
            self.call(format!("$JS.API.STREAM.INFO.{}", self.address.stream), Request::new()).await?;
        // With no leader a replica answers, and it may be behind.
        if info.cluster.is_some_and(|cluster| cluster.leader.is_none_or(|leader| leader.is_empty())) {
            return Err(self.trouble("it has no leader"));
        }
        Ok(info.state.last_seq)
    }

    async fn stirred(&mut self) {
        let _ = tokio::time::timeout(POLL, self.stirrings.notified()).await;
    }
}
