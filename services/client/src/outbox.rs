//! The task that empties a sender's buffer: in order, one request at a time.

use reqwest::Method;
use tokio::sync::{OwnedSemaphorePermit, mpsc::UnboundedReceiver, oneshot};
use tollgate_events::Id;
use tollgate_protocol::answer::Status;

use crate::{
    batch::BatchLimit,
    gateway::Gateway,
    replies::{Replies, Reply},
    request::RequestError,
    routes::EVENTS_PATH,
};

const BATCH_EVENTS: usize = 1000;

/// An event that was rejected, or with the reason `unsent`, one that had no answer when the sender closed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub id: Id,
    pub reason: String,
    pub message: String,
    /// The line as it was sent. Sending that again is always safe; making a new event of it is not.
    pub json: String,
}

pub(crate) enum Command {
    Event(BufferedEvent),
    /// Signals once every event before it has its answer.
    Flush(oneshot::Sender<()>),
}

pub(crate) struct BufferedEvent {
    pub id: Id,
    pub json: String,
    pub capacity: OwnedSemaphorePermit,
    pub stored: Option<oneshot::Sender<Reply>>,
}

pub(crate) struct Outbox {
    pub gateway: Gateway,
    pub queue: UnboundedReceiver<Command>,
    /// The events that are being sent.
    pub batch: Vec<BufferedEvent>,
    pub on_failure: Box<dyn FnMut(Failure) + Send>,
}

impl Outbox {
    pub(crate) async fn run(mut self) {
        let mut limit = BatchLimit::default();
        while let Some(first) = self.queue.recv().await {
            let mut next = Some(first);
            while let Some(Command::Event(entry)) = next {
                self.batch.push(entry);
                let has_room = self.batch.len() < BATCH_EVENTS;
                next = has_room.then(|| self.queue.try_recv().ok()).flatten();
            }
            while !self.batch.is_empty() {
                self.send_some(&mut limit).await;
            }
            if let Some(Command::Flush(flushed)) = next {
                let _ = flushed.send(());
            }
        }
    }

    /// Makes one request for the first events of the batch, however long that takes.
    async fn send_some(&mut self, limit: &mut BatchLimit) {
        let (body, count) = limit.body_of(self.batch.iter().map(|entry| entry.json.as_bytes()));
        let bytes = body.len();
        let gateway = &self.gateway;
        let answered = gateway
            .call_with_retries(Method::POST, EVENTS_PATH, body)
            .await;
        if (answered.as_ref()).is_err_and(|failed| limit.lower_after(failed, bytes, count)) {
            return;
        }
        let sent = Vec::from_iter(self.batch.drain(..count));
        for (entry, reply) in sent.into_iter().zip(replies(answered, count)) {
            self.settle(entry, reply);
        }
    }

    fn settle(
        &mut self,
        BufferedEvent {
            id,
            json,
            capacity,
            stored,
        }: BufferedEvent,
        reply: Reply,
    ) {
        drop(capacity);
        if reply.status == Status::Rejected {
            let [reason, message] =
                [&reply.reason, &reply.message].map(|text| text.clone().unwrap_or_default());
            (self.on_failure)(Failure {
                id,
                reason,
                message,
                json,
            });
        }
        if let Some(stored) = stored {
            let _ = stored.send(reply);
        }
    }
}

/// A reply for each event.
fn replies(answered: Result<Replies, RequestError>, count: usize) -> Vec<Reply> {
    let (reason, message) = match answered {
        Ok(Replies { results }) if results.len() == count => return results,
        Ok(_) => (
            None,
            "the answer does not have a result for each event".into(),
        ),
        Err(failed) => (failed.reason, failed.error.to_string()),
    };
    let reason = reason.or(Some("unsent".into()));
    let message = Some(message);
    vec![
        Reply {
            status: Status::Rejected,
            reason,
            message,
            outcome: None,
            events: Vec::new()
        };
        count
    ]
}

/// However the task ends, even with its runtime, no event goes unreported.
impl Drop for Outbox {
    fn drop(&mut self) {
        self.queue.close();
        while let Ok(queued) = self.queue.try_recv() {
            if let Command::Event(entry) = queued {
                self.batch.push(entry);
            }
        }
        // During a panic the handler is not called: the panic is its own, and a second one would end the process.
        for BufferedEvent { id, json, .. } in
            self.batch.drain(..).filter(|_| !std::thread::panicking())
        {
            let message =
                "the sender closed before this had an answer; it is safe to send it unchanged"
                    .into();
            (self.on_failure)(Failure {
                id,
                reason: "unsent".into(),
                message,
                json,
            });
        }
    }
}
