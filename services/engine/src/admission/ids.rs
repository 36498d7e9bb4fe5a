//! The ids seen lately, and a line behind which nothing gets in, for those that have been forgotten.

use std::collections::VecDeque;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tollgate_events::{Lookup, Timestamp, input::Event};

use super::fingerprint::{Content, Fingerprint, IdKey, Lane};

#[derive(Clone, Copy)]
struct Retention {
    seconds: i64,
    most_ids: usize,
}

const FREQUENT: Retention = Retention { seconds: 10 * 60, most_ids: 1_800_000 };
const OTHERS: Retention = Retention { seconds: 30 * 24 * 3600, most_ids: 1_800_000 };

pub(super) struct IdMemory {
    contents: Lookup<IdKey, Known>,
    /// Frequent events, then all others, each in order of receipt.
    queues: [(Retention, VecDeque<Entry>); 2],
    horizons: Lookup<Lane, Horizon>,
}

/// What is remembered of a stored event.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Known {
    pub content: Content,
    /// In the input log, so that a duplicate can be told what the original caused.
    pub position: u64,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    id: IdKey,
    lane: Lane,
    at: Timestamp,
    received_at: Timestamp,
}

/// The newest event forgotten in a lane.
#[derive(Serialize, Deserialize)]
struct Horizon {
    at: Timestamp,
    id: IdKey,
    known: Known,
}

#[derive(Debug, PartialEq)]
pub(super) enum Lateness {
    InTime,
    /// It is the very event that the horizon stands at.
    Stored,
    NotAfter(Timestamp),
}

impl Default for IdMemory {
    fn default() -> Self {
        Self::new([FREQUENT, OTHERS])
    }
}

/// Each id is packed once, with its place in its queue, and the retentions are this build's.
impl Serialize for IdMemory {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let queues = self.queues.each_ref().map(|(_, queue)| Packing(queue, &self.contents));
        (queues, &self.horizons).serialize(serializer)
    }
}

type Unpacked = Vec<(Entry, Option<Known>)>;

struct Packing<'a>(&'a VecDeque<Entry>, &'a Lookup<IdKey, Known>);

impl Serialize for Packing<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|entry| (entry, self.1.get(&entry.id))))
    }
}

impl<'de> Deserialize<'de> for IdMemory {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (packed, horizons): ([Unpacked; 2], _) = Deserialize::deserialize(deserializer)?;
        let contents = Lookup::with_capacity(packed.iter().map(Vec::len).sum());
        let mut memory = Self { contents, horizons, ..Self::default() };
        for ((_, queue), packed) in memory.queues.iter_mut().zip(packed) {
            queue.reserve(packed.len());
            for (entry, known) in packed {
                known.into_iter().for_each(|known| memory.contents.insert(entry.id, known));
                queue.push_back(entry);
            }
        }
        Ok(memory)
    }
}

impl IdMemory {
    fn new(retentions: [Retention; 2]) -> Self {
        let queues = retentions.map(|retention| (retention, VecDeque::new()));
        Self { contents: Lookup::default(), queues, horizons: Lookup::default() }
    }

    pub(super) fn get(&self, id: IdKey) -> Option<Known> {
        self.contents.get(&id).copied()
    }

    /// The event, if it is the very one that its lane's horizon stands at.
    pub(super) fn at_horizon(&self, fingerprint: &Fingerprint) -> Option<Known> {
        let Horizon { id, known, .. } = self.horizons.get(&fingerprint.lane)?;
        ((*id, known.content) == (fingerprint.id, fingerprint.content)).then_some(*known)
    }

    pub(super) fn lateness(&self, fingerprint: &Fingerprint, at: Timestamp) -> Lateness {
        match self.horizons.get(&fingerprint.lane) {
            Some(_) if self.at_horizon(fingerprint).is_some() => Lateness::Stored,
            Some(horizon) if at <= horizon.at => Lateness::NotAfter(horizon.at),
            _ => Lateness::InTime,
        }
    }

    pub(super) fn remember(
        &mut self,
        fingerprint: Fingerprint,
        event: &Event,
        position: u64,
        received_at: Timestamp,
    ) {
        let Fingerprint { id, content, lane } = fingerprint;
        self.contents.insert(id, Known { content, position });
        let (_, queue) = &mut self.queues[usize::from(!event.body.is_frequent())];
        queue.push_back(Entry { id, lane, at: event.at, received_at });
        self.forget(received_at);
    }

    fn forget(&mut self, now: Timestamp) {
        for (retention, queue) in &mut self.queues {
            while queue.front().is_some_and(|oldest| !oldest.received_at.is_within(retention.seconds, now))
                || queue.len() > retention.most_ids
            {
                let Some(Entry { id, lane, at, .. }) = queue.pop_front() else { break };
                let known = self.contents.remove(&id).unwrap_or_default();
                if self.horizons.get(&lane).is_none_or(|horizon| horizon.at <= at) {
                    self.horizons.insert(lane, Horizon { at, id, known });
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_cap_the_oldest_ids_go_and_their_events_still_cannot_come_back() {
        let mut memory = IdMemory::new([Retention { most_ids: 3, ..FREQUENT }, OTHERS]);
        let events: Vec<_> = (1..=6)
            .map(|n| format!(r#"{{"id":{n},"world":"w","type":"player.active","at":{n},"player":"p"}}"#))
            .map(|line| Event::from_wire(line.as_bytes()).unwrap())
            .collect();
        for event in &events {
            memory.remember(Fingerprint::of(event), event, 0, Timestamp::default());
        }
        assert_eq!(memory.contents.count(), 3);
        let lateness = |n: usize| memory.lateness(&Fingerprint::of(&events[n]), events[n].at);
        assert_eq!(
            [0, 2, 3].map(lateness),
            [Lateness::NotAfter(events[2].at), Lateness::Stored, Lateness::InTime]
        );
    }
}
