//! The ids seen lately, and a line behind which nothing gets in, for those that have been forgotten.

use serde::{Deserialize, Serialize};
use tollgate_collections::{HashMap, prefetch};
use tollgate_events::{Timestamp, input::Event};

use super::{
    fingerprint::{Fingerprint, IdKey, Lane},
    queue::{Known, Queue, Remembered},
};

#[derive(Clone, Copy)]
struct Retention {
    seconds: i64,
    /// It bounds the gateway's memory, and the time that it takes to start.
    max_ids: usize,
}

const FREQUENT: Retention = Retention {
    seconds: 10 * 60,
    max_ids: 1_000_000,
};
const OTHERS: Retention = Retention {
    seconds: 30 * 24 * 3600,
    max_ids: 1_800_000,
};

#[derive(Serialize, Deserialize)]
pub(super) struct IdMemory {
    /// Frequent events, then all others.
    queues: [Queue; 2],
    #[serde(skip, default = "retentions")]
    retentions: [Retention; 2],
    horizons: HashMap<Lane, Horizon>,
}

fn retentions() -> [Retention; 2] {
    [FREQUENT, OTHERS]
}

/// The newest event forgotten in a lane.
#[derive(Clone, Copy, Serialize, Deserialize)]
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
        Self::new(retentions())
    }
}

impl IdMemory {
    fn new(retentions: [Retention; 2]) -> Self {
        Self {
            queues: Default::default(),
            retentions,
            horizons: HashMap::default(),
        }
    }

    /// Fetches what asking about these will read.
    pub(super) fn prefetch<'a>(&self, asked: impl Iterator<Item = &'a Fingerprint> + Clone) {
        self.queues
            .iter()
            .for_each(|queue| prefetch::buckets(asked.clone().map(|asked| queue.bucket(asked.id))));
        prefetch::buckets(asked.map(|asked| self.horizons.bucket(&asked.lane)));
    }

    /// Fetches what remembering so many more frequent events will push out.
    pub(super) fn prefetch_oldest(&self, count: usize) {
        let [queue, _] = &self.queues;
        let [retention, _] = self.retentions;
        let oldest = queue.oldest((queue.count() + count).saturating_sub(retention.max_ids));
        prefetch::buckets(oldest.clone().map(|old| queue.bucket(old.id)));
        prefetch::buckets(oldest.map(|old| self.horizons.bucket(&old.lane)));
    }

    pub(super) fn get(&self, id: IdKey) -> Option<Known> {
        self.queues.iter().find_map(|queue| queue.get(id))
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
        let entry = Remembered {
            fingerprint,
            at: event.at,
            position,
        };
        self.queues[usize::from(!event.body.is_frequent())].push(&entry, received_at);
        self.forget(received_at);
    }

    fn forget(&mut self, now: Timestamp) {
        for (retention, queue) in self.retentions.iter().zip(&mut self.queues) {
            while (queue
                .oldest_receipt()
                .is_some_and(|oldest| !oldest.is_within(retention.seconds, now))
                || queue.count() > retention.max_ids)
                && let Some(entry) = queue.pop()
            {
                let own = Horizon {
                    at: entry.at,
                    id: entry.fingerprint.id,
                    known: entry.known(),
                };
                let horizon = self.horizons.or_insert_with(entry.fingerprint.lane, || own);
                if horizon.at <= own.at {
                    *horizon = own;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tollgate_protocol::wire::read_event;

    use super::*;

    #[test]
    fn past_the_cap_the_oldest_ids_go_and_their_events_still_cannot_come_back() {
        let mut memory = IdMemory::new([
            Retention {
                max_ids: 3,
                ..FREQUENT
            },
            OTHERS,
        ]);
        let events: Vec<_> = (1..=6)
            .map(|n| {
                format!(r#"{{"id":{n},"world":"w","type":"player.active","at":{n},"player":"p"}}"#)
            })
            .map(|line| read_event(line.as_bytes()).unwrap())
            .collect();
        for (position, event) in (1..).zip(&events) {
            memory.remember(
                Fingerprint::of(event),
                event,
                position,
                Timestamp::default(),
            );
        }
        let memory: IdMemory =
            postcard::from_bytes(&postcard::to_stdvec(&memory).unwrap()).unwrap();
        let position = |event| {
            memory
                .get(Fingerprint::of(event).id)
                .map(|known| known.position)
        };
        assert_eq!(
            Vec::from_iter(events.iter().map(position)),
            [None, None, None, Some(4), Some(5), Some(6)]
        );
        let lateness = |n: usize| memory.lateness(&Fingerprint::of(&events[n]), events[n].at);
        assert_eq!(
            [0, 2, 3].map(lateness),
            [
                Lateness::NotAfter(events[2].at),
                Lateness::Stored,
                Lateness::InTime
            ]
        );
    }
}
