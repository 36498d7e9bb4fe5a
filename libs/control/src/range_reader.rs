//! Reads a run of small messages through a consumer, which costs NATS less than a request for each.
//!
//! It is only a short cut. On any trouble it gives what it has, and its caller must ask for the rest.

use std::time::Duration;

use async_nats::{Message, Request};
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::json;
use tollgate_log::{Broker, TIMEOUT};

/// NATS deletes the consumer once it has been idle for this long.
const LIFE: Duration = Duration::from_secs(30);
/// Up to here it reads on through a gap. On 2.9.10, each consumer that a stream has had slows its writers.
const MAX_PASSED_OVER: u64 = 8192;

pub(crate) struct RangeReader {
    stream: &'static str,
    consumer: String,
    /// It is further on than this where messages have been deleted.
    next_seq: u64,
}

impl RangeReader {
    pub(crate) async fn start(broker: &Broker, stream: &'static str, seq: u64) -> Option<Self> {
        #[derive(Deserialize)]
        struct Created {
            name: String,
        }
        let config = json!({
            "deliver_policy": "by_start_sequence", "opt_start_seq": seq, "ack_policy": "none", "mem_storage": true,
            "num_replicas": 1, "inactive_threshold": LIFE.as_nanos() as u64,
        });
        let create = Request::new().payload(
            json!({ "stream_name": stream, "config": config })
                .to_string()
                .into(),
        );
        let Created { name } = broker
            .call(format!("$JS.API.CONSUMER.CREATE.{stream}"), create)
            .await
            .ok()?
            .ok()?;
        Some(Self {
            stream,
            consumer: name,
            next_seq: seq,
        })
    }

    pub(crate) fn is_near(&self, seq: u64) -> bool {
        (self.next_seq..=self.next_seq + MAX_PASSED_OVER).contains(&seq)
    }

    /// The messages from where it stands to just before `end_seq`.
    pub(crate) async fn read_to(&mut self, broker: &Broker, end_seq: u64) -> Vec<Message> {
        let count = end_seq.saturating_sub(self.next_seq) as usize;
        let mut messages = Vec::new();
        let reading = async {
            let inbox = broker.client().new_inbox();
            let pull = json!({ "batch": count, "no_wait": true }).to_string();
            let mut heard = broker.subscribe(inbox.clone()).await.ok()?;
            let next = format!(
                "$JS.API.CONSUMER.MSG.NEXT.{}.{}",
                self.stream, self.consumer
            );
            broker
                .client()
                .publish_with_reply(next, inbox, pull.into())
                .await
                .ok()?;
            while messages.len() < count {
                messages.push(
                    heard
                        .next()
                        .await
                        .filter(|message| message.status.is_none())?,
                );
            }
            Some(())
        };
        let _ = broker.with_timeout(TIMEOUT, reading).await;
        self.next_seq += messages.len() as u64;
        messages
    }
}
