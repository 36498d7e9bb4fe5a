//! Hands a request's events to their partitions' writers, and gathers the verdicts.

use std::collections::BTreeMap;

use tollgate_engine::admission::Candidate;
use tollgate_events::{Id, Owner, Set, input::Input, limits::REQUEST_EVENTS};
use tollgate_host::metrics;
use tollgate_log::{LogError, Partition};
use tollgate_protocol::{
    answer::{Answer, PartitionPosition, Verdict},
    wire::InvalidEvent,
};

use super::{
    check::{Checked, Publisher, valid_events},
    reply::{EventResult, PublishReply},
    strikes,
    wait::{self, Location},
};
use crate::{
    blocking, memory::Reservation, partitions::PendingWrite, problem::Problem, state::Gateway,
    survey,
};

/// A request whose events have their places in the partitions' queues.
pub(super) struct PendingRequest {
    /// One for each event. Only those that were rejected at once have theirs yet.
    answers: Vec<Option<Answer>>,
    writes: Vec<(Partition, Vec<RequestEntry>, PendingWrite)>,
    wait_bytes: Option<usize>,
}

/// An event's place in its request.
struct RequestEntry {
    index: usize,
    id: Id,
    line: u64,
    concerns_town: bool,
    /// The world whose clock it moves.
    advances: Option<Id>,
}

impl Gateway {
    /// Checks the events and queues them. Requests are stored in the order that this returns for them.
    pub(super) async fn begin_publishing(
        &self,
        body: Vec<u8>,
        publisher: Publisher,
    ) -> Result<PendingRequest, Problem> {
        let checker = publisher.clone();
        let checked = blocking::run_if_large(&publisher.key.name, body.len(), move || {
            checker.check(&body)
        })
        .await;
        // A request that is refused as too large has cost as much work as the largest that is taken.
        let count = checked.as_ref().map_or(REQUEST_EVENTS, Vec::len);
        self.rates.charge(&publisher.key, count.saturating_sub(1));
        let mut checked = checked?;
        (self.reject_unknown_players(&publisher.key, &mut checked)).await;
        self.queue_checked(checked, publisher).await
    }

    pub(super) async fn queue_checked(
        &self,
        checked: Vec<Checked>,
        publisher: Publisher,
    ) -> Result<PendingRequest, Problem> {
        strikes::check(&publisher.key, &checked)?;
        self.place_new_worlds(&checked).await?;

        let mut answers = vec![None; checked.len()];
        let mut by_partition = BTreeMap::<Partition, (Vec<RequestEntry>, Vec<Candidate>)>::new();
        for (index, (line, candidate)) in checked.into_iter().enumerate() {
            match candidate.and_then(|candidate| Ok((self.partition_for(&candidate)?, candidate))) {
                Ok((partition, candidate)) => {
                    let (entries, candidates) = by_partition.entry(partition).or_default();
                    let event = candidate.event();
                    // The town only raises follow-ups for a book, and one that is away must not hold a patch up.
                    let concerns_town = event.body.is_for(Owner::Town) && !event.body.has_overlay();
                    entries.push(RequestEntry {
                        index,
                        id: event.id.clone(),
                        line,
                        concerns_town,
                        advances: matches!(event.body, Input::ClockAdvanced(_))
                            .then(|| event.world.clone()),
                    });
                    candidates.push(candidate);
                }
                Err(InvalidEvent { id, rejection }) => {
                    answers[index] = Some(answer(id, line, Verdict::Rejected(rejection)));
                }
            }
        }
        let Publisher {
            key, wait_bytes, ..
        } = publisher;
        let mut writes = Vec::new();
        for (partition, (entries, candidates)) in by_partition {
            let queued = self.writers.queue(
                partition,
                candidates,
                Some(key.clone()),
                wait_bytes.is_some(),
            );
            writes.push((partition, entries, queued.await?));
        }
        Ok(PendingRequest {
            answers,
            writes,
            wait_bytes,
        })
    }

    /// Waits until the events are stored and, with `wait`, until the rules have run.
    pub(super) async fn finish_publishing(
        &self,
        pending: PendingRequest,
        reservation: &mut Reservation,
    ) -> Result<PublishReply, Problem> {
        let PendingRequest {
            mut answers,
            writes,
            wait_bytes,
        } = pending;
        let mut positions = Vec::new();
        let mut locations = Vec::new();
        for (partition, entries, queued) in writes {
            let stored = queued.stored().await?;
            let town = entries.iter().any(|entry| entry.concerns_town);
            positions.push(PartitionPosition {
                partition,
                position: stored.tip.position,
                town,
            });
            assert_eq!(
                entries.len(),
                stored.verdicts.len(),
                "one verdict for each event"
            );
            for (entry, (verdict, position)) in entries.into_iter().zip(stored.verdicts) {
                locations.extend(position.map(|position| Location {
                    partition,
                    position,
                    index: entry.index,
                    concerns_town: entry.concerns_town,
                    advances: entry.advances,
                    tip: stored.tip.position,
                }));
                answers[entry.index] = Some(answer(Some(entry.id), entry.line, verdict));
            }
        }
        let answers = answers.into_iter().flatten();
        let results = match wait_bytes {
            None => answers.map(EventResult::Plain).collect(),
            Some(max_bytes) => {
                let results =
                    wait::for_results(self, answers, locations, max_bytes, reservation).await?;
                results
                    .into_iter()
                    .map(Box::new)
                    .map(EventResult::Awaited)
                    .collect()
            }
        };
        Ok(PublishReply { results, positions })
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
        let events = valid_events(checked);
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
        self.control.avoid(survey::halted_partitions(self));
        self.control
            .place(&Vec::from_iter(created), &self.placements)
            .await
    }
}

/// Also counts a rejection for `/metrics`.
fn answer(id: Option<Id>, line: u64, verdict: Verdict) -> Answer {
    if let Verdict::Rejected(rejection) = &verdict {
        metrics::count_refusal("gateway", rejection.reason.as_str());
    }
    Answer::new(id, line, verdict)
}
