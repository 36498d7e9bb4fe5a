//! What services ask each other over NATS: how far one has come, and reads of its state.

use std::time::Duration;

use async_nats::Request;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot, watch};
use tollgate_decider::Decider;
use tollgate_events::to_json;
use tollgate_log::{Broker, Partition, TIMEOUT, Unavailable};

use crate::{
    health::{self, Progress, Standing},
    metrics::Labels,
};

/// Long enough for a service under load to reach the position that a read asks for.
const QUERY_TIMEOUT: Duration = Duration::from_secs(5);

/// The first reply counts, and one instance that works is enough. So one that is held up answers this much later.
const HEAD_START: Duration = Duration::from_millis(20);

/// State reads that may wait at once. Past this they are dropped, and their senders time out.
pub(crate) const MAX_QUERIES: usize = 1024;

/// A state read.
pub struct Query {
    /// The answer must reflect the inputs up to here.
    pub position: u64,
    pub body: String,
    pub reply: oneshot::Sender<Result<Value, String>>,
}

/// Why a state read has no answer, in words.
#[derive(Debug, Serialize, Deserialize)]
pub enum Unanswered {
    NotFound(String),
    TooLarge(String),
}

#[derive(Serialize, Deserialize)]
struct Question {
    position: u64,
    query: String,
}

fn subject(topic: &str, partition: Partition, service: &str) -> String {
    format!("tollgate.{topic}.{partition}.{service}")
}

/// Takes `service` into this process's health, and answers for it, even after a halt.
pub async fn report_progress(
    broker: &Broker,
    partition: Partition,
    service: &'static str,
) -> Result<watch::Sender<Progress>, Unavailable> {
    let labels = Labels { service, partition };
    let sender = health::watch(labels);
    let own = broker.clone();
    answer_progress(broker, labels, move || health::standing(&own, labels)).await?;
    Ok(sender)
}

/// Answers [`ask_progress`] for as long as the process runs, whenever `standing` gives an answer.
pub async fn answer_progress(
    broker: &Broker,
    Labels { service, partition }: Labels,
    standing: impl Fn() -> Option<Standing> + Send + 'static,
) -> Result<(), Unavailable> {
    let mut requests = broker
        .subscribe(subject("progress", partition, service))
        .await?;
    let broker = broker.clone();
    tokio::spawn(async move {
        while let Some(request) = requests.next().await {
            let Some(standing) = standing() else { continue };
            let broker = broker.clone();
            tokio::spawn(async move {
                if standing.problem.is_some() {
                    tokio::time::sleep(HEAD_START).await;
                }
                send_reply(&broker, request, to_json(&standing)).await;
            });
        }
    });
    Ok(())
}

pub async fn ask_progress(
    broker: &Broker,
    partition: Partition,
    service: &str,
) -> Result<Standing, Unavailable> {
    ask(
        broker,
        service,
        subject("progress", partition, service),
        String::new(),
        TIMEOUT,
    )
    .await
}

/// Every instance answers and the first reply counts, so a frozen one holds nobody up.
pub async fn take_queries(
    broker: &Broker,
    partition: Partition,
    service: &str,
) -> Result<mpsc::Receiver<Query>, Unavailable> {
    let mut requests = broker
        .subscribe(subject("state", partition, service))
        .await?;
    let (queries, receiver) = mpsc::channel(MAX_QUERIES);
    let broker = broker.clone();
    tokio::spawn(async move {
        // After a halt nothing takes them, and an asker is better told at once.
        while let Some(request) = tokio::select! {
            request = requests.next() => request,
            () = queries.closed() => None,
        } {
            let Ok(Question { position, query }) = serde_json::from_slice(&request.payload) else {
                continue;
            };
            let (reply, answer) = oneshot::channel();
            if queries
                .try_send(Query {
                    position,
                    body: query,
                    reply,
                })
                .is_ok()
            {
                let broker = broker.clone();
                tokio::spawn(async move {
                    if let Ok(Ok(answer)) = tokio::time::timeout(QUERY_TIMEOUT, answer).await {
                        send_reply(&broker, request, fit(&broker, answer)).await;
                    }
                });
            }
        }
    });
    Ok(receiver)
}

/// Reads a service's state once it has stored its results up to input `position`.
pub async fn ask_state<D: Decider<Query: Serialize>>(
    broker: &Broker,
    partition: Partition,
    position: u64,
    query: &D::Query,
) -> Result<Result<Value, Unanswered>, Unavailable> {
    ask_service(broker, D::SERVICE.as_str(), partition, position, query).await
}

/// As [`ask_state`], of any service that takes queries.
pub async fn ask_service(
    broker: &Broker,
    service: &str,
    partition: Partition,
    position: u64,
    query: &impl Serialize,
) -> Result<Result<Value, Unanswered>, Unavailable> {
    let question = to_json(&Question {
        position,
        query: to_json(query),
    });
    let subject = subject("state", partition, service);
    let answer = ask(broker, service, subject, question, QUERY_TIMEOUT).await;
    if answer.as_ref().err() == Some(&not_running(service))
        && let Ok(standing) = ask_progress(broker, partition, service).await
        && let Some(problem) = standing.problem
    {
        return Err(Unavailable(format!("{service}: {problem}")));
    }
    answer
}

async fn ask<T: DeserializeOwned>(
    broker: &Broker,
    service: &str,
    subject: String,
    body: String,
    timeout: Duration,
) -> Result<T, Unavailable> {
    let sent = broker
        .client()
        .send_request(subject, Request::new().payload(body.into()).timeout(None));
    let reply = broker
        .with_timeout(timeout, sent)
        .await
        .map_err(|cause| Unavailable(format!("{service}: {cause}")))?;
    let reply = reply.map_err(|_| not_running(service))?;
    serde_json::from_slice(&reply.payload)
        .map_err(|error| Unavailable(format!("{service} answered oddly: {error}")))
}

/// What asking gives when no instance is there, as against one that is slow or frozen.
pub fn not_running(service: &str) -> Unavailable {
    Unavailable(format!("the {service} service is not running"))
}

/// The broker would drop a reply that is too large, and the asker would only time out.
fn fit(broker: &Broker, answer: Result<Value, String>) -> String {
    let reply = to_json(&answer.map_err(Unanswered::NotFound));
    let limit = broker.client().max_payload();
    if reply.len() <= limit {
        return reply;
    }
    let message = format!(
        "the answer has {} bytes, and the limit is {limit}; read it in SQL",
        reply.len()
    );
    to_json(&Err::<Value, _>(Unanswered::TooLarge(message)))
}

async fn send_reply(broker: &Broker, request: async_nats::Message, body: String) {
    if let Some(inbox) = request.reply
        && let Err(error) = broker.client().publish(inbox, body.into()).await
    {
        tracing::warn!("cannot answer {}: {error}", request.subject);
    }
}
