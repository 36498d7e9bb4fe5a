//! One game server's link to one world.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, UNIX_EPOCH},
};

use bytes::Bytes;
use reqwest::Method;
use serde_json::json;
use tokio::{
    sync::{Semaphore, mpsc, oneshot},
    task::JoinHandle,
    time::timeout,
};
use tollgate_events::{
    Id, Timestamp,
    input::{Event, Input},
    to_json,
};
use tollgate_protocol::answer::Status;

use crate::{
    error::{Error, NotTaken},
    gateway::Gateway,
    outbox::{BufferedEvent, Command, Failure, Outbox},
    replies::{PlayerState, Reply},
};

/// Buffers events, and sends them from a task of its own for as long as it takes.
pub struct Sender {
    gateway: Gateway,
    world: Id,
    server: Option<Id>,
    latest: Mutex<Timestamp>,
    capacity: Arc<Semaphore>,
    queue: mpsc::UnboundedSender<Command>,
    task: JoinHandle<()>,
}

pub struct SenderSettings {
    /// Names this game server, where several feed one world.
    pub server: Option<Id>,
    pub buffer_bytes: u32,
    /// Hears of every event that is not known to be stored. It runs on the sending task, so it must not block.
    pub on_failure: Box<dyn FnMut(Failure) + Send>,
}

impl Default for SenderSettings {
    fn default() -> Self {
        let log = |Failure {
                       reason,
                       message,
                       json,
                       ..
                   }| tracing::error!("{reason}: {message}: {json}");
        Self {
            server: None,
            buffer_bytes: 32 << 20,
            on_failure: Box::new(log),
        }
    }
}

impl Sender {
    /// Needs a Tokio runtime. The `gateway`'s patience is how long a caller waits, and not how long events do.
    pub fn start(gateway: Gateway, world: Id, settings: SenderSettings) -> Self {
        let SenderSettings {
            server,
            buffer_bytes,
            on_failure,
        } = settings;
        let (queue, queued) = mpsc::unbounded_channel();
        let never_gives_up = gateway.clone().with_patience(Duration::MAX);
        let task = tokio::spawn(
            Outbox {
                gateway: never_gives_up,
                queue: queued,
                batch: Vec::new(),
                on_failure,
            }
            .run(),
        );
        let capacity = Arc::new(Semaphore::new(
            Semaphore::MAX_PERMITS.min(buffer_bytes as usize),
        ));
        Self {
            gateway,
            world,
            server,
            latest: Mutex::default(),
            capacity,
            queue,
            task,
        }
    }

    /// With a new id, at the present time. It takes effect once, however often it is sent.
    pub fn event(&self, player: Option<Id>, body: Input) -> Event {
        let mut random = [0; 16];
        getrandom::fill(&mut random).expect("the system has a source of randomness");
        let id = uuid::Builder::from_random_bytes(random).into_uuid().into();
        let world = self.world.clone();
        let server = self.server.clone();
        Event {
            id,
            world,
            at: self.now(),
            player,
            server,
            meta: None,
            cause: None,
            body,
        }
    }

    /// Queues the event and returns at once, from any thread.
    pub fn send(&self, event: &Event) -> Result<(), NotTaken> {
        self.enqueue(&event.id, as_sent(event), None)
    }

    /// Sends the event after those already queued, and waits for what the rules make of it.
    ///
    /// After [`Error::Unavailable`] the event is still on its way. Publish the same one to learn its outcome.
    pub async fn publish(&self, event: &Event) -> Result<Reply, Error> {
        let json = as_sent(event);
        let (stored, answer) = oneshot::channel();
        self.enqueue(&event.id, json.clone(), Some(stored))?;
        let unknown = || {
            Error::Unavailable(format!(
                "the outcome of the event {} did not come in time",
                event.id
            ))
        };
        let outcome = async {
            let stored = answer.await.map_err(|_| unknown())?;
            if stored.status == Status::Rejected {
                return Ok(stored);
            }
            // The outcome is asked for outside the queue, so that slow rules hold up no other event.
            let mut results = self.gateway.send_and_wait(json.into()).await?;
            let reply = results
                .pop()
                .filter(|reply| reply.outcome.is_some())
                .ok_or_else(unknown)?;
            Ok(Reply {
                status: stored.status,
                ..reply
            })
        };
        timeout(self.gateway.patience, outcome)
            .await
            .map_err(|_| unknown())?
    }

    /// `None` for a player with no event yet. To count events that are still queued, [`Self::flush`] first.
    pub async fn player(&self, player: &str) -> Result<Option<PlayerState>, Error> {
        let path = ["v1", "worlds", &self.world, "players", player];
        match self
            .gateway
            .call_with_retries(Method::GET, &path, Bytes::new())
            .await
            .map_err(Error::from)
        {
            Err(Error::NotFound(_)) => Ok(None),
            state => state.map(Some),
        }
    }

    /// Waits until all that is queued now has an answer, and says whether it has.
    pub async fn flush(&self) -> bool {
        let (flushed, done) = oneshot::channel();
        self.queue.send(Command::Flush(flushed)).is_ok()
            && matches!(timeout(self.gateway.patience, done).await, Ok(Ok(())))
    }

    /// Flushes. What is left after `patience` goes to [`SenderSettings::on_failure`] as `unsent`.
    pub async fn close(self, patience: Duration) {
        let Self {
            queue, mut task, ..
        } = self;
        drop(queue);
        if timeout(patience, &mut task).await.is_err() {
            task.abort();
            let _ = task.await;
        }
    }

    fn enqueue(
        &self,
        id: &Id,
        json: String,
        stored: Option<oneshot::Sender<Reply>>,
    ) -> Result<(), NotTaken> {
        let capacity = u32::try_from(json.len())
            .ok()
            .and_then(|bytes| self.capacity.clone().try_acquire_many_owned(bytes).ok());
        let entry = BufferedEvent {
            id: id.clone(),
            json,
            capacity: capacity.ok_or(NotTaken::BufferFull)?,
            stored,
        };
        self.queue
            .send(Command::Event(entry))
            .map_err(|_| NotTaken::Stopped)
    }

    /// Each time is after the last, since an action is priced by those that are stamped before it.
    fn now(&self) -> Timestamp {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let now =
            Timestamp::from_micros(UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64);
        // A clock that goes back by over a minute has been corrected, so its new time is used.
        let is_behind = now <= *latest && now.is_within(60, *latest);
        *latest = if is_behind {
            Timestamp::from_micros(latest.micros() + 1)
        } else {
            now
        };
        *latest
    }
}

/// An event serializes as the log keeps it, without the player's name, so this adds the name.
fn as_sent(event: &Event) -> String {
    let Some(name) = event.body.name() else {
        return to_json(event);
    };
    let mut json = json!(event);
    json["data"]["name"] = json!(name);
    json.to_string()
}

#[cfg(test)]
mod tests {
    use tollgate_protocol::wire::read_event;

    use super::*;

    #[test]
    fn a_name_is_sent_with_each_type_that_has_one() {
        for type_name in ["player.joined", "player.imported"] {
            let sent = json!({ "id": 1, "world": "w", "type": type_name, "at": 1, "player": "a", "data": { "name": "Ash" } });
            let event = read_event(sent.to_string().as_bytes()).unwrap();
            assert!(as_sent(&event).contains(r#""name":"Ash""#), "{type_name}");
        }
    }
}
