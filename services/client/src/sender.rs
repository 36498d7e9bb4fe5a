//! One game server's link to one world.

use std::{
    env, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::{Duration, UNIX_EPOCH},
};

use serde_json::json;
use tokio::{
    sync::{mpsc, oneshot, watch},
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
    feed::Feed,
    gateway::Gateway,
    outbox::{Buffer, BufferedEvent, Command, Failure, Outbox, UNSENT, lock},
    replies::Reply,
    spool::Spool,
};

/// Spools events to disk, and sends them from a task of its own for as long as it takes.
pub struct Sender {
    pub(crate) gateway: Gateway,
    pub(crate) world: Id,
    server: Option<Id>,
    latest: Mutex<Timestamp>,
    buffer_bytes: usize,
    /// Or why the spool could not be opened.
    buffer: Result<Arc<Mutex<Buffer>>, io::ErrorKind>,
    queue: mpsc::UnboundedSender<Command>,
    refusals: watch::Receiver<String>,
    task: Option<JoinHandle<()>>,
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
        let log = |failure: Failure| {
            if failure.reason != UNSENT {
                tracing::error!("{}: {}: {}", failure.reason, failure.message, failure.json);
            }
        };
        Self {
            server: None,
            buffer_bytes: 32 << 20,
            on_failure: Box::new(log),
        }
    }
}

impl Sender {
    /// Needs a Tokio runtime. The `gateway`'s patience is how long a caller waits, and not how long events do.
    ///
    /// The spool is in `TOLLGATE_SPOOL`, or else in `tollgate-spool` in the working directory.
    pub fn start(gateway: Gateway, world: Id, settings: SenderSettings) -> Self {
        let spool = env::var_os("TOLLGATE_SPOOL").filter(|folder| !folder.is_empty());
        let spool = spool.map_or("tollgate-spool".into(), PathBuf::from);
        Self::start_in(&spool, gateway, world, settings)
    }

    /// As [`Self::start`], with the spool in this folder. If that cannot be used, every event is refused.
    pub fn start_in(spool: &Path, gateway: Gateway, world: Id, settings: SenderSettings) -> Self {
        let (queue, queued) = mpsc::unbounded_channel();
        let (refused, refusals) = watch::channel(String::new());
        let buffer = reopen(spool, &world, settings.server.as_deref(), &queue).map_err(|error| {
            let folder = spool.display();
            tracing::error!(
                "cannot use the spool {folder}: {error}; set TOLLGATE_SPOOL to another folder"
            );
            error.kind()
        });
        let task = buffer.clone().ok().map(|buffer| {
            let outbox = Outbox {
                gateway: gateway.clone(),
                queue: queued,
                buffer,
                batch: Vec::new(),
                refusals: refused,
                on_failure: settings.on_failure,
            };
            tokio::spawn(outbox.run())
        });
        Self {
            gateway,
            world,
            server: settings.server,
            latest: Mutex::default(),
            buffer_bytes: settings.buffer_bytes as usize,
            buffer,
            queue,
            refusals,
            task,
        }
    }

    /// Changes the key. Events that were held for the old one go with the new.
    pub fn set_token(&self, token: &str) {
        self.gateway.set_token(token);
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

    /// Writes the event to the spool and returns, from any thread. It waits for neither disk nor network.
    pub fn send(&self, event: &Event) -> Result<(), NotTaken> {
        self.enqueue(&event.id, as_sent(event), None)
    }

    /// Sends the event after those already queued, and waits for what the rules make of it.
    ///
    /// After [`Error::Unavailable`] the event is still on its way. Publish the same one to learn its outcome.
    pub async fn publish(&self, event: &Event) -> Result<Reply, Error> {
        let json = as_sent(event);
        let (stored, answer) = oneshot::channel();
        let refusal = self.next_refusal();
        self.enqueue(&event.id, json.clone(), Some(stored))?;
        let unknown = || {
            Error::Unavailable(format!(
                "the outcome of the event {} did not come in time",
                event.id
            ))
        };
        let outcome = async {
            let stored = tokio::select! {
                biased;
                stored = answer => stored.map_err(|_| unknown())?,
                cause = refusal => return Err(Error::Unavailable(format!("the event {} is held: {cause}", event.id))),
            };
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

    /// The world's feed, which reconnects for as long as it takes. `parameters` are as for [`Gateway::feed`].
    pub async fn follow(&self, parameters: &[(&str, &str)]) -> Feed {
        let never_gives_up = self.gateway.clone().with_patience(Duration::MAX);
        let mut feed = Feed::new(never_gives_up, &self.world, parameters);
        // A feed with no `from` starts here. `next` meets any failure again.
        let _ = feed.connect().await;
        feed
    }

    /// Waits until all that is queued now has an answer, and says whether it has.
    pub async fn flush(&self) -> bool {
        let (flushed, done) = oneshot::channel();
        self.queue.send(Command::Flush(flushed)).is_ok()
            && matches!(timeout(self.gateway.patience, done).await, Ok(Ok(())))
    }

    /// Flushes. What is left after `patience` or a refusal stays in the spool, and is reported as `unsent`.
    pub async fn close(self, patience: Duration) {
        let refusal = self.next_refusal();
        drop(self.queue);
        let Some(mut task) = self.task else { return };
        tokio::select! {
            biased;
            _ = &mut task => return,
            _ = timeout(patience, refusal) => task.abort(),
        }
        let _ = task.await;
    }

    /// The cause of the first refusal from now on.
    fn next_refusal(&self) -> impl Future<Output = String> + use<> {
        let mut refusals = self.refusals.clone();
        refusals.mark_unchanged();
        async move {
            if refusals.changed().await.is_err() {
                std::future::pending().await
            }
            refusals.borrow().clone()
        }
    }

    fn enqueue(
        &self,
        id: &Id,
        json: String,
        stored: Option<oneshot::Sender<Reply>>,
    ) -> Result<(), NotTaken> {
        let buffer = self
            .buffer
            .as_ref()
            .map_err(|&kind| NotTaken::Spool(kind))?;
        // Held until the event is queued, so that the spool and the queue have one order.
        let mut buffer = lock(buffer);
        if self.queue.is_closed() {
            return Err(NotTaken::Stopped);
        }
        if buffer.held_bytes + json.len() > self.buffer_bytes {
            return Err(NotTaken::BufferFull);
        }
        if let Err(error) = buffer.spool.append(&json) {
            let folder = buffer.spool.folder().display();
            tracing::error!("cannot write to the spool {folder}: {error}");
            return Err(NotTaken::Spool(error.kind()));
        }
        buffer.held_bytes += json.len();
        let entry = BufferedEvent {
            id: id.clone(),
            json,
            stored,
        };
        // If the task has just stopped, the next start sends it.
        let _ = self.queue.send(Command::Event(entry));
        Ok(())
    }

    /// Each time is after the last, since an action is priced by those that are stamped before it.
    fn now(&self) -> Timestamp {
        let mut latest = lock(&self.latest);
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

/// Opens the spool, and queues what earlier runs left in it.
fn reopen(
    folder: &Path,
    world: &str,
    server: Option<&str>,
    queue: &mpsc::UnboundedSender<Command>,
) -> io::Result<Arc<Mutex<Buffer>>> {
    let (spool, lines) = Spool::open(folder, world, server)?;
    let mut held_bytes = 0;
    for command in lines.into_iter().map(Command::of_spooled) {
        if let Command::Event(entry) = &command {
            held_bytes += entry.json.len();
        }
        let _ = queue.send(command);
    }
    Ok(Arc::new(Mutex::new(Buffer { spool, held_bytes })))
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
