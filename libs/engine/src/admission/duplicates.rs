//! Whether an event has been stored before, and where.

use tollgate_events::{diagnose::quote, input::Input};
use tollgate_protocol::answer::{RejectReason, Rejection, Verdict};

use super::{
    Admission, Batch,
    fingerprint::{Candidate, IdKey},
    ids::Lateness,
    queue::Known,
    world::World,
};

impl Admission {
    /// Where the event is in the input log, or will be once `batch` is stored. It has been accepted, now or before.
    pub fn position_of(
        &self,
        batch: &Batch,
        Candidate {
            event, fingerprint, ..
        }: &Candidate,
    ) -> Option<u64> {
        let world = self.world(batch, &event.world);
        if matches!(event.body, Input::EditionBegan(_)) {
            return world.map(|world| world.edition_position);
        }
        let known = self
            .known(batch, world, fingerprint.id)
            .or_else(|| self.ids.at_horizon(fingerprint));
        known.map(|known| known.position)
    }

    pub(super) fn seen_before(
        &self,
        batch: &Batch,
        world: Option<&World>,
        candidate: &Candidate,
    ) -> Option<Verdict> {
        let Candidate {
            event, fingerprint, ..
        } = candidate;
        let rejected = |reason, message| Some(Verdict::Rejected(Rejection::new(reason, message)));
        match self.known(batch, world, fingerprint.id) {
            Some(known) if known.content == fingerprint.content => Some(Verdict::Duplicate),
            Some(_) => rejected(
                RejectReason::IdReused,
                format!("another event has the id {}", quote(&event.id)),
            ),
            // A second creation has a better answer than that it is late.
            None if matches!(event.body, Input::WorldCreated(_)) => None,
            // The gateway may have written the same marker by itself.
            None if matches!(event.body, Input::EditionBegan(_)) => {
                (event.body.edition() == Some(world?.edition)).then_some(Verdict::Duplicate)
            }
            None => match self.ids.lateness(fingerprint, event.at) {
                Lateness::InTime => None,
                Lateness::Stored => Some(Verdict::Duplicate),
                Lateness::NotAfter(horizon) => rejected(
                    RejectReason::TooLate,
                    format!(
                        "ids up to {horizon} are forgotten for this player and server, so this event may have \
                         been stored; do not send it again under a new id"
                    ),
                ),
            },
        }
    }

    fn known(&self, batch: &Batch, world: Option<&World>, id: IdKey) -> Option<Known> {
        let creation = || {
            world
                .map(|world| world.creation)
                .filter(|(own, _)| *own == id)
                .map(|(_, known)| known)
        };
        batch
            .ids
            .get(&id)
            .copied()
            .or_else(|| self.ids.get(id))
            .or_else(creation)
    }
}
