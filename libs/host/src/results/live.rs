//! Publishes a service's stored events on `tollgate.live.<world>.<type>`.
//!
//! Most of the time nobody listens, and making each event whole would cost a good part of the throughput. So a
//! round's first event on a subject goes out as a request. If NATS says that it had no responders, the
//! round's other events on that subject are left unread.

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

use super::{
    backlog::{BACKLOG_BYTES, Backlog, Due},
    budget::{Charge, Usage},
    entry::RawDerived,
};
use crate::subjects;

/// Past this the live subjects miss events, since a payout must never wait for a listener.
const MAX_HELD_BYTES: usize = 2 * BACKLOG_BYTES;
const QUEUED_COMMITS: usize = 256;
const WAIT_FOR_ECHO: Duration = Duration::from_secs(10);
/// In a round with this many subjects, asking about each would be most of the work.
const MANY_SUBJECTS: usize = 100;
const NO_LISTENER_TTL: Duration = Duration::from_secs(3);

pub(crate) struct LiveQueue {
    service: Service,
    usage: Usage,
    queue: mpsc::Sender<Announced>,
}

type Announced = (Vec<Commit>, Bytes, Charge);

struct LivePublisher {
    /// Its own connection, since NATS slows down one that outruns a subscriber.
    broker: Broker,
    inbox: String,
    echoes: Subscriber,
    rounds: u64,
    /// When each crowded subject was last found to have no listener, by world and type.
    unheard: Map<Vec<u8>, Instant>,
}

struct Subject<'a> {
    first: &'a RawDerived,
    events: usize,
    /// It is one of very many, or its world is behind. "No responders" then holds a while.
    is_crowded: bool,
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
        let publisher = LivePublisher {
            broker,
            inbox,
            echoes,
            rounds: 0,
            unheard: Map::default(),
        };
        let usage = Usage::default();
        let (queue, commits) = mpsc::channel(QUEUED_COMMITS);
        tokio::spawn(publisher.run(service, Backlog::new(service, usage.clone()), commits));
        Ok(Self {
            service,
            usage,
            queue,
        })
    }

    /// `body` has been stored, and answers `inputs`.
    pub(crate) fn announce(&self, inputs: Vec<Commit>, body: Bytes) {
        if body.is_empty() && self.service != Service::Progression {
            return;
        }
        let is_full = self.usage.bytes() > MAX_HELD_BYTES;
        let input_bytes: usize = inputs.iter().map(|commit| commit.body.len()).sum();
        let charge = self.usage.charge(input_bytes + body.len());
        if is_full || self.queue.try_send((inputs, body, charge)).is_err() {
            tracing::warn!(
                "the live subjects miss some {} events: NATS or a listener is too slow",
                self.service
            );
        }
    }
}

impl LivePublisher {
    async fn run(
        mut self,
        service: Service,
        mut backlog: Backlog,
        mut commits: mpsc::Receiver<Announced>,
    ) {
        let warn = |cause: &dyn std::fmt::Display| {
            tracing::warn!("the live subjects miss some {service} events: {cause}");
        };
        loop {
            let mut next = match commits.try_recv() {
                Err(_) if backlog.is_empty() => commits.recv().await,
                next => next.ok(),
            };
            if next.is_none() && backlog.is_empty() {
                return;
            }
            while let Some((inputs, body, charge)) = next {
                drop(charge);
                match backlog.add(&inputs, &body) {
                    Ok(0) => {}
                    Ok(missed) => warn(&format!("a world's listeners are too slow for {missed}")),
                    Err(halt) => warn(&halt),
                }
                next = commits.try_recv().ok();
            }
            if let Err(error) = self.publish(&backlog.next_round()).await {
                warn(&error);
            }
            // The service may have no other thread.
            tokio::task::yield_now().await;
        }
    }

    async fn publish(&mut self, round: &[Due]) -> Result<(), LogError> {
        self.rounds += 1;
        let mut subjects = Map::<(&[u8], &[u8]), Subject>::default();
        let mut numbers = Vec::with_capacity(round.len());
        for Due { entry, is_behind } in round {
            let subject = subjects.entry((entry.world_json(), entry.type_name()));
            numbers.push(subject.index());
            subject
                .or_insert(Subject {
                    first: entry,
                    events: 0,
                    is_crowded: *is_behind,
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
        for subject in &mut subjects {
            subject.is_crowded |= has_many_subjects;
            if subject.is_crowded && self.unheard.contains_key(&subject.key()) {
                subject.audience = Audience::Nobody;
            }
        }
        for (Due { entry, .. }, number) in round.iter().zip(numbers) {
            if subjects[number].audience == Audience::Asked {
                self.hear_answers(&mut subjects).await?;
            }
            let subject = &mut subjects[number];
            let client = &self.broker.client();
            if subject.audience == Audience::Nobody {
                continue;
            }
            let name = subject.name();
            let event = Bytes::from(entry.json()?);
            let sent = if subject.audience == Audience::Unknown
                && (subject.is_crowded || subject.events > 1)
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
        if subjects
            .iter()
            .any(|subject| subject.is_crowded && subject.audience == Audience::Asked)
        {
            self.hear_answers(&mut subjects).await?;
        }
        for subject in subjects
            .iter()
            .filter(|subject| subject.is_crowded && subject.audience == Audience::Nobody)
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

    /// Of the answers for this round.
    fn prefix(&self) -> String {
        format!("{}.{}.", self.inbox, self.rounds)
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
