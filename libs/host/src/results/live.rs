//! Publishes a service's stored events on `tollgate.live.<world>.<type>`.
//!
//! Most of the time nobody listens, and making each event whole would cost a good part of the throughput. So a
//! commit's first event on a subject goes out as a request. If NATS says that it had no responders, the
//! commit's other events on that subject are left unread.

use std::{
    sync::OnceLock,
    time::{Duration, Instant},
};

use async_nats::{StatusCode, Subscriber};
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::sync::mpsc;
use tollgate_events::{Map, Service};
use tollgate_log::{Broker, Commit, LogError, Unavailable};

use super::{RawDerived, entries};
use crate::subjects;

/// Past this the live subjects miss events, since a payout must never wait for a listener.
const QUEUED_COMMITS: usize = 32;
const WAIT_FOR_ECHO: Duration = Duration::from_secs(10);
/// In a commit with this many subjects, asking about each would be most of the work. So an answer holds a while.
const MANY_SUBJECTS: usize = 100;
const NO_LISTENER_TTL: Duration = Duration::from_secs(3);

pub(crate) struct LiveQueue {
    service: Service,
    queue: mpsc::Sender<(Vec<Commit>, Bytes)>,
}

struct LivePublisher {
    /// Its own connection, since NATS slows down one that outruns a subscriber.
    broker: Broker,
    inbox: String,
    echoes: Subscriber,
    commits: u64,
    /// When each subject of a crowded commit was last found to have no listener, by world and type.
    unheard: Map<Vec<u8>, Instant>,
}

struct Subject<'a> {
    first: &'a RawDerived,
    events: usize,
    audience: Audience,
    name: OnceLock<async_nats::Subject>,
}

#[derive(Clone, Copy, PartialEq)]
enum Audience {
    Unknown,
    Asked,
    Nobody,
    Somebody,
}

impl LiveQueue {
    pub(crate) async fn start(broker: &Broker, service: Service) -> Result<Self, Unavailable> {
        let broker = broker.connect_again().await?;
        let inbox = broker.client().new_inbox();
        let echoes = broker.subscribe(format!("{inbox}.>")).await?;
        let mut publisher = LivePublisher {
            broker,
            inbox,
            echoes,
            commits: 0,
            unheard: Map::default(),
        };
        let (queue, mut commits) = mpsc::channel::<(Vec<Commit>, Bytes)>(QUEUED_COMMITS);
        tokio::spawn(async move {
            while let Some((inputs, body)) = commits.recv().await {
                let published =
                    async { publisher.publish(&entries(service, &inputs, &body)?).await };
                if let Err(error) = published.await {
                    tracing::warn!("the live subjects miss some {service} events: {error}");
                }
            }
        });
        Ok(Self { service, queue })
    }

    /// `body` has been stored, and answers `inputs`.
    pub(crate) fn announce(&self, inputs: Vec<Commit>, body: Bytes) {
        let may_have_events = !body.is_empty() || self.service == Service::Progression;
        if may_have_events && self.queue.try_send((inputs, body)).is_err() {
            tracing::warn!(
                "the live subjects miss some {} events: NATS or a listener is too slow",
                self.service
            );
        }
    }
}

impl LivePublisher {
    async fn publish(&mut self, entries: &[RawDerived]) -> Result<(), LogError> {
        self.commits += 1;
        let mut subjects = Map::<(&[u8], &[u8]), Subject>::default();
        let mut numbers = Vec::with_capacity(entries.len());
        for entry in entries {
            let subject = subjects.entry((entry.world_json(), entry.type_name()));
            numbers.push(subject.index());
            subject
                .or_insert(Subject {
                    first: entry,
                    events: 0,
                    audience: Audience::Unknown,
                    name: OnceLock::new(),
                })
                .events += 1;
        }
        let mut subjects: Vec<_> = subjects.into_values().collect();
        let has_many_subjects = subjects.len() >= MANY_SUBJECTS;
        let now = Instant::now();
        self.unheard
            .retain(|_, since| now - *since < NO_LISTENER_TTL);
        for subject in subjects
            .iter_mut()
            .filter(|subject| has_many_subjects && self.unheard.contains_key(&subject.key()))
        {
            subject.audience = Audience::Nobody;
        }
        for (entry, number) in entries.iter().zip(numbers) {
            if subjects[number].audience == Audience::Asked {
                self.hear_answers(&mut subjects).await?;
            }
            let subject = &mut subjects[number];
            let client = &self.broker.client();
            if subject.audience == Audience::Nobody {
                continue;
            }
            let name = subject.name();
            let event = Bytes::copy_from_slice(entry.json()?.as_bytes());
            let sent = if subject.audience == Audience::Unknown
                && (has_many_subjects || subject.events > 1)
            {
                subject.audience = Audience::Asked;
                client
                    .publish_with_reply(name, format!("{}{number}", self.prefix()), event)
                    .await
            } else {
                client.publish(name, event).await
            };
            if let Err(error) = sent {
                tracing::warn!("an event is left out of {}: {error}", subject.name());
            }
        }
        if has_many_subjects
            && subjects
                .iter()
                .any(|subject| subject.audience == Audience::Asked)
        {
            self.hear_answers(&mut subjects).await?;
        }
        for subject in subjects
            .iter()
            .filter(|subject| has_many_subjects && subject.audience == Audience::Nobody)
        {
            self.unheard.entry(subject.key()).or_insert(now);
        }
        Ok(())
    }

    /// NATS handles a connection's messages in order, so every "no responders" comes before the echo.
    async fn hear_answers(&mut self, subjects: &mut [Subject<'_>]) -> Result<(), Unavailable> {
        let prefix = self.prefix();
        let hearing = async {
            self.broker
                .client()
                .publish(format!("{prefix}echo"), Bytes::new())
                .await
                .ok()?;
            loop {
                let message = self.echoes.next().await?;
                match message.subject.strip_prefix(prefix.as_str()) {
                    Some("echo") => return Some(()),
                    Some(number) if message.status == Some(StatusCode::NO_RESPONDERS) => {
                        subjects.get_mut(number.parse::<usize>().ok()?)?.audience =
                            Audience::Nobody;
                    }
                    _ => {}
                }
            }
        };
        let heard = self.broker.with_timeout(WAIT_FOR_ECHO, hearing).await?;
        for subject in subjects
            .iter_mut()
            .filter(|subject| subject.audience == Audience::Asked)
        {
            subject.audience = Audience::Somebody;
        }
        heard.ok_or_else(|| Unavailable("the connection to NATS has closed".into()))
    }

    /// Of the answers for this commit.
    fn prefix(&self) -> String {
        format!("{}.{}.", self.inbox, self.commits)
    }
}

impl Subject<'_> {
    fn key(&self) -> Vec<u8> {
        [self.first.world_json(), self.first.type_name()].concat()
    }

    fn name(&self) -> async_nats::Subject {
        let spell = || {
            let world: String = serde_json::from_slice(self.first.world_json()).unwrap_or_default();
            subjects::live(&world, &String::from_utf8_lossy(self.first.type_name())).into()
        };
        self.name.get_or_init(spell).clone()
    }
}
