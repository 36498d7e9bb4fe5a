//! The follow-ups that a service has raised, until each comes back through the input log.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Id, Map, Service, Set, Timestamp,
    derived::{BareDerived, Derived, DerivedBody},
    diagnose::quote,
    input::{Event, FollowUp, Input, Supply},
};

use crate::book::as_json;

/// In one answer, which must fit a message. The rest are in the next.
const MAX_DUE: usize = 500;
/// The first few say all that an audit needs.
const MAX_STRAYS: usize = 100;

/// Of all the worlds in a partition.
#[derive(Default, Serialize, Deserialize)]
pub struct FollowUps {
    /// By world, oldest first. A world with none has no entry.
    #[serde(with = "as_json")]
    pending: Map<Id, VecDeque<Pending>>,
    /// The worlds whose follow-ups come from an export, or from a fork's source.
    supplied: Set<Id>,
    /// By world and id: those that arrived in this service's name, and that it never raised as they are.
    strays: Vec<(Id, Id)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pending {
    world: Id,
    id: Id,
    at: Timestamp,
    player: Option<Id>,
    data: FollowUp,
}

/// Gives each follow-up among `events` its id.
pub fn name_all(by: Service, cause: &Event, events: &mut [BareDerived]) {
    let mut counts = None;
    for BareDerived { player, body, .. } in events {
        if let (DerivedBody::FollowUpRaised(raised), Some(player)) = (body, &*player) {
            let kind = raised.news.kind();
            let counts = counts.get_or_insert_with(Map::<_, u32>::default);
            let count = counts.entry((player, kind)).or_default();
            *count += 1;
            raised.follow_up = FollowUp::id(cause, by, player, kind, *count);
        }
    }
}

impl FollowUps {
    /// Whether an input of this type matters here.
    pub fn reads(type_name: &str) -> bool {
        matches!(
            type_name,
            "follow_up.arrived" | "follow_ups.supplied" | "world.forking" | "world.forked"
        )
    }

    pub fn evolve(&mut self, by: Service, event: &Event, recorded: &[BareDerived]) {
        match &event.body {
            Input::FollowUpArrived(arrived) if arrived.by == by => self.strike_off(event, arrived),
            Input::FollowUpsSupplied(Supply { supplied: true }) | Input::WorldForking(_) => {
                self.supplied.insert(event.world.clone());
            }
            Input::FollowUpsSupplied(_) | Input::WorldForked(_) => {
                self.supplied.swap_remove(&event.world);
            }
            _ => {}
        }
        for BareDerived { at, player, body } in recorded {
            if let DerivedBody::FollowUpRaised(raised) = body {
                let queue = self.pending.entry(event.world.clone()).or_default();
                queue.push_back(Pending {
                    world: event.world.clone(),
                    id: raised.follow_up.clone(),
                    at: *at,
                    player: player.clone(),
                    data: FollowUp {
                        by,
                        cause: event.origin().clone(),
                        news: raised.news.clone(),
                    },
                });
            }
        }
    }

    /// The oldest of each world that waits for the gateway. One with many does not crowd out the others.
    pub fn due(&self) -> Vec<Pending> {
        let waiting = || (self.pending.iter()).filter(|(world, _)| !self.supplied.contains(*world));
        let share = MAX_DUE.div_ceil(waiting().count().max(1));
        let oldest = waiting().flat_map(|(_, queue)| queue.iter().take(share));
        oldest.take(MAX_DUE).cloned().collect()
    }

    pub fn find(&self, world: &Id, id: &Id) -> Option<&Pending> {
        self.pending.get(world)?.iter().find(|one| one.id == *id)
    }

    /// How many are still to come.
    pub fn count(&self) -> usize {
        self.pending.values().map(VecDeque::len).sum()
    }

    /// Each fault in words, with its world.
    pub fn faults(&self) -> impl Iterator<Item = (Id, String)> {
        self.strays.iter().map(|(world, id)| {
            let fault = format!("the follow-up {} is not one that it raised", quote(id));
            (world.clone(), fault)
        })
    }

    fn strike_off(&mut self, event: &Event, arrived: &FollowUp) {
        let mut raised = None;
        if let Some(queue) = self.pending.get_mut(&event.world) {
            let place = queue.iter().position(|one| one.id == event.id);
            raised = place.and_then(|place| queue.remove(place));
            if queue.is_empty() {
                self.pending.swap_remove(&event.world);
            }
        }
        // The cause is left out, since a fork gives a strike another id.
        let is_as_raised = raised.is_some_and(|raised| {
            (raised.at, &raised.player, &raised.data.news)
                == (event.at, &event.player, &arrived.news)
        });
        if !is_as_raised && self.strays.len() < MAX_STRAYS {
            self.strays.push((event.world.clone(), event.id.clone()));
        }
    }
}

impl Pending {
    /// What `event` raises, if it is a `follow_up.raised`. It is one of `by`'s.
    pub fn raised_by(by: Service, event: Derived) -> Option<Self> {
        let DerivedBody::FollowUpRaised(raised) = event.body else {
            return None;
        };
        Some(Self {
            world: event.world,
            id: raised.follow_up,
            at: event.at,
            player: event.player,
            data: FollowUp {
                by,
                cause: event.cause,
                news: raised.news,
            },
        })
    }

    pub fn data(&self) -> &FollowUp {
        &self.data
    }
}

impl From<Pending> for Event {
    fn from(pending: Pending) -> Self {
        Self {
            id: pending.id,
            world: pending.world,
            at: pending.at,
            player: pending.player,
            server: None,
            meta: None,
            cause: None,
            body: Input::FollowUpArrived(Box::new(pending.data)),
        }
    }
}
