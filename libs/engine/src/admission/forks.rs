//! A fork's copies were admitted in its source, and are not checked again. Each is stored once, and in order.

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Id, Timestamp,
    input::{ClockKind, Forking, Input, Record},
};
use tollgate_protocol::answer::Verdict;

use super::{
    Admission, Approvals, Batch, Gifts, fingerprint::Fingerprint, is_remembered, world::World,
};

/// How a world came from another, and how far that has got.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fork {
    pub plan: Forking,
    pub began_at: Timestamp,
    /// The number of the next copy. `None` once the fork is whole.
    pub next_copy: Option<u64>,
}

/// What a read, or a fork, must know of a world.
pub struct WorldStanding {
    /// Where its `world.created` is in the input log.
    pub created_position: u64,
    /// The id of a `clock.advanced` whose strikes are not all stored yet.
    pub advancing: Option<Id>,
    pub fork: Option<Fork>,
    pub clock: ClockKind,
    pub latest_at: Timestamp,
    pub gifts: Gifts,
    pub approvals: Approvals,
}

pub(super) enum Copied {
    /// They go in one commit, so that no fork ever stands as a plain new world.
    Beginning(Box<[Record; 2]>),
    Numbered(u64, Box<Record>),
}

impl Fork {
    pub(super) fn evolve(fork: &mut Option<Box<Self>>, record: &Record) {
        match (&record.event.body, fork) {
            (Input::WorldForking(plan), fork) => {
                *fork = Some(Box::new(Self {
                    plan: Forking::clone(plan),
                    began_at: record.received_at,
                    next_copy: Some(0),
                }));
            }
            (Input::WorldForked(_), Some(fork)) => fork.next_copy = None,
            (_, Some(fork)) => fork.next_copy = fork.next_copy.map(|number| number + 1),
            (_, None) => {}
        }
    }
}

impl Admission {
    pub fn standing_of(&self, world: &Id) -> Option<WorldStanding> {
        self.worlds.get(world).map(|world| WorldStanding {
            created_position: world.created_position,
            advancing: world.advancing.as_ref().map(|(_, id)| id.clone()),
            fork: world.fork.as_deref().cloned(),
            clock: world.kind,
            latest_at: world.latest_at,
            gifts: world.gifts.clone(),
            approvals: world.approvals.clone(),
        })
    }

    /// What is out of turn counts as a duplicate. Its sender then asks where the fork stands.
    pub(super) fn admit_copy(
        &self,
        batch: &mut Batch,
        copied: &Copied,
        fingerprint: Fingerprint,
        world: &Id,
    ) -> Verdict {
        let records = match (copied, self.world(batch, world).map(World::next_copy)) {
            (Copied::Beginning(records), None) => &records[..],
            (Copied::Numbered(number, record), Some(Some(next))) if *number == next => {
                std::slice::from_ref(&**record)
            }
            _ => return Verdict::Duplicate,
        };
        for record in records {
            let fingerprint = is_remembered(&record.event).then_some(fingerprint);
            let record = Record {
                received_at: batch.received_at,
                ..record.clone()
            };
            self.stage(batch, record, fingerprint);
        }
        Verdict::Accepted
    }
}
