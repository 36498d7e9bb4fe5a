//! Publishing, whether by HTTP or by NATS: check each event, queue it for its partition, and answer.

pub(crate) mod http;
pub(crate) mod nats;

mod cloudevents;
mod strikes;
mod wait;

pub(crate) use wait::Followed;

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_engine::admission::Candidate;
use tollgate_events::{
    Id, Owner, Set,
    diagnose::quote,
    input::{Event, Input},
    limits::REQUEST_EVENTS,
};
use tollgate_host::metrics;
use tollgate_log::{LogError, Partition};
use tollgate_protocol::{
    answer::{Answer, PartitionPosition, RejectReason, Rejection, Verdict},
    key::Key,
    split::{Piece, Splitter},
    wire::InvalidEvent,
};

use self::wait::Place;
use crate::{Gateway, body, partitions::Queued, problem::Problem};

/// What became of a request's events.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Published {
    /// In the order sent.
    results: Vec<Reported>,
    /// For each partition that the request reached, an input position at or past all of its events.
    positions: Vec<PartitionPosition>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Reported {
    Plain(Answer),
    Followed(Box<Followed>),
}

#[derive(Clone)]
struct Sender {
    key: Arc<Key>,
    /// The one world that a NATS subject names.
    world: Option<Id>,
    /// With `wait`: how many bytes of events the reply may hold.
    waits_for_bytes: Option<usize>,
}

/// An event of the request, with the line that it starts on.
type Checked = (u64, Result<Candidate, InvalidEvent>);

/// A request whose events have their places in the partitions' queues.
struct Underway {
    /// For the events that were rejected at once.
    answers: Vec<Option<Answer>>,
    shares: Vec<(Partition, Vec<Slot>, Queued)>,
    waits_for_bytes: Option<usize>,
}

/// An event's place in its request.
struct Slot {
    index: usize,
    id: Id,
    line: u64,
    concerns_town: bool,
}

impl Gateway {
    async fn begin_publishing(&self, body: Vec<u8>, sender: Sender) -> Result<Underway, Problem> {
        let checking = sender.clone();
        let checked = body::work_through(body.len(), move || checking.check(&body)).await;
        let count = checked.as_ref().map_or(REQUEST_EVENTS, Vec::len);
        self.rates.charge(&sender.key, count.saturating_sub(1));
        let checked = checked?;
        self.charge_for_strikes(&sender.key, &checked)?;
        self.place_new_worlds(&checked).await?;

        let mut answers = vec![None; checked.len()];
        let mut by_partition = BTreeMap::<Partition, (Vec<Slot>, Vec<Candidate>)>::new();
        for (index, (line, candidate)) in checked.into_iter().enumerate() {
            match candidate.and_then(|candidate| Ok((self.partition_for(&candidate)?, candidate))) {
                Ok((partition, candidate)) => {
                    let (slots, candidates) = by_partition.entry(partition).or_default();
                    let event = candidate.event();
                    let concerns_town = event.body.is_for(Owner::Town);
                    slots.push(Slot {
                        index,
                        id: event.id.clone(),
                        line,
                        concerns_town,
                    });
                    candidates.push(candidate);
                }
                Err(InvalidEvent { id, rejection }) => {
                    answers[index] = Some(counted(id, line, Verdict::Rejected(rejection)));
                }
            }
        }
        let Sender {
            key,
            waits_for_bytes,
            ..
        } = sender;
        let mut shares = Vec::new();
        for (partition, (slots, candidates)) in by_partition {
            let queued = self.writers.queue(
                partition,
                candidates,
                Some(key.clone()),
                waits_for_bytes.is_some(),
            );
            shares.push((partition, slots, queued.await?));
        }
        Ok(Underway {
            answers,
            shares,
            waits_for_bytes,
        })
    }

    async fn finish_publishing(&self, underway: Underway) -> Result<Published, Problem> {
        let Underway {
            mut answers,
            shares,
            waits_for_bytes,
        } = underway;
        let mut positions = Vec::new();
        let mut places = Vec::new();
        for (partition, slots, queued) in shares {
            let stored = queued.stored().await?;
            let town = slots.iter().any(|slot| slot.concerns_town);
            positions.push(PartitionPosition {
                partition,
                position: stored.tip.position,
                town,
            });
            for (
                Slot {
                    index,
                    id,
                    line,
                    concerns_town,
                },
                (verdict, position),
            ) in slots.into_iter().zip(stored.verdicts)
            {
                places.extend(position.map(|position| Place {
                    partition,
                    position,
                    index,
                    concerns_town,
                }));
                answers[index] = Some(counted(Some(id), line, verdict));
            }
        }
        let answers = answers.into_iter().flatten();
        let results = match waits_for_bytes {
            None => answers.map(Reported::Plain).collect(),
            Some(max_bytes) => {
                let followed = wait::follow(&self.result_logs, answers, places, max_bytes).await?;
                followed
                    .into_iter()
                    .map(Box::new)
                    .map(Reported::Followed)
                    .collect()
            }
        };
        Ok(Published { results, positions })
    }

    fn partition_for(&self, candidate: &Candidate) -> Result<Partition, InvalidEvent> {
        let event = candidate.event();
        self.control
            .locate(&event.world)
            .map_err(|rejection| InvalidEvent {
                id: Some(event.id.clone()),
                rejection,
            })
    }

    /// A world gets its partition before its `world.created` is stored. This also brings the control log up to
    /// its tip, so that a world still without one is surely unknown.
    async fn place_new_worlds(&self, checked: &[Checked]) -> Result<(), LogError> {
        let events = sound_events(checked);
        let unplaced: Vec<_> = events
            .filter(|event| self.control.partition_of(&event.world).is_none())
            .collect();
        if unplaced.is_empty() {
            return Ok(());
        }
        let creations = unplaced
            .iter()
            .filter(|event| matches!(event.body, Input::WorldCreated(_)));
        let created: Set<&Id> = creations.map(|event| &event.world).collect();
        self.control
            .place(&Vec::from_iter(created), &self.placements)
            .await
    }
}

fn sound_events(checked: &[Checked]) -> impl Iterator<Item = &Event> + Clone {
    checked
        .iter()
        .filter_map(|(_, candidate)| candidate.as_ref().ok())
        .map(Candidate::event)
}

fn counted(id: Option<Id>, line: u64, verdict: Verdict) -> Answer {
    if let Verdict::Rejected(rejection) = &verdict {
        metrics::count_refusal("gateway", rejection.reason.as_str());
    }
    Answer::new(id, line, verdict)
}

impl Sender {
    fn check(&self, body: &[u8]) -> Result<Vec<Checked>, Problem> {
        let pieces = Splitter::new(body)
            .with_events()
            .map_while(Result::ok)
            .take(REQUEST_EVENTS + 1);
        let checked: Vec<_> = pieces
            .map(|(piece, event)| (piece.line, self.candidate(&piece, event)))
            .collect();
        if checked.len() > REQUEST_EVENTS {
            return Err(Problem::too_large(format!(
                "a request has {REQUEST_EVENTS} events at most; nothing was stored"
            )));
        }
        Ok(checked)
    }

    fn candidate(
        &self,
        piece: &Piece,
        event: Result<Event, InvalidEvent>,
    ) -> Result<Candidate, InvalidEvent> {
        // No CloudEvent is a sound event of Tollgate's, so those pay nothing for the second look.
        let mut event = event.or_else(|invalid| cloudevents::read(piece, invalid))?;
        let permitted = match self.world.as_ref().filter(|world| **world != event.world) {
            Some(world) => {
                let message = format!(
                    "the subject is for {}, and the event for {}",
                    quote(world),
                    quote(&event.world)
                );
                Err(Rejection::new(RejectReason::Forbidden, message))
            }
            None => self.key.permit(&mut event),
        };
        match permitted {
            Ok(()) => Ok(Candidate::new(event)),
            Err(rejection) => Err(InvalidEvent {
                id: Some(event.id),
                rejection,
            }),
        }
    }
}

impl Reported {
    fn answer(&self) -> &Answer {
        match self {
            Self::Plain(answer) => answer,
            Self::Followed(followed) => &followed.answer,
        }
    }
}
