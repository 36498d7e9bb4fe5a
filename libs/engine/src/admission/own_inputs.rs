//! The inputs that the gateway writes by itself: strikes, scheduled books, and the markers of a new edition.

use tollgate_events::{
    Edition, Id, Timestamp,
    input::{ClockKind, EditionBegan, Event, Input, Record, RulesPublished},
};

use super::{Admission, Batch};

impl Admission {
    /// Strikes what real time has passed in every `wall` world, until the batch holds `max` records.
    pub fn strike_wall_clocks(&self, batch: &mut Batch, max: usize) {
        let Some(now) = batch.now else { return };
        for (id, _) in self
            .worlds
            .iter()
            .filter(|(_, world)| world.kind == ClockKind::Wall)
        {
            self.strike(batch, id, now, None, max);
        }
    }

    /// Moves each open world to the newest edition, until the batch holds `max` records. Says whether all are moved.
    pub fn upgrade_worlds(&self, batch: &mut Batch, max: usize) -> bool {
        assert!(
            batch.records.is_empty(),
            "no input may go before a world's marker"
        );
        let behind = self
            .worlds
            .iter()
            .filter(|(_, world)| !world.is_closed && world.edition < Edition::NEWEST);
        for (id, world) in behind {
            if batch.records.len() >= max {
                return false;
            }
            let mut event = Event {
                id: Id::literal("edition"),
                world: id.clone(),
                // The real time would drag a `manual` world's time forward.
                at: world.latest_at,
                player: None,
                server: None,
                meta: None,
                cause: None,
                body: Input::EditionBegan(EditionBegan {
                    edition: Edition::NEWEST,
                }),
            };
            event.id = event.derived_id(Edition::NEWEST.number()).into();
            let record = Record {
                event,
                received_at: batch.received_at,
                key: None,
                book: None,
                undoes: None,
            };
            self.stage(batch, record, None);
        }
        true
    }

    pub(super) fn strike(
        &self,
        batch: &mut Batch,
        world: &Id,
        until: Timestamp,
        cause: Option<&Id>,
        max: usize,
    ) {
        while batch.records.len() < max
            && let Some(state) = self.world(batch, world).filter(|state| !state.is_closed)
        {
            let boundary = state.clock.due(until);
            // A book for the very instant of a boundary governs that boundary.
            let (id, at, cause, body, book) = match (
                state
                    .books
                    .due(boundary.as_ref().map_or(until, |(at, _)| *at)),
                boundary,
            ) {
                (Some((id, scheduled, book)), _) => {
                    let published = RulesPublished {
                        rules: scheduled.rules.clone(),
                        note: scheduled.note.clone(),
                    };
                    (
                        id.clone(),
                        scheduled.from,
                        Some(id),
                        Input::RulesPublished(published),
                        Some(book.into_recorded()),
                    )
                }
                (None, Some((at, body))) => (Id::literal("clock"), at, cause, body, None),
                (None, None) => return,
            };
            let world = world.clone();
            let cause = cause.cloned();
            let mut event = Event {
                id,
                world,
                at,
                player: None,
                server: None,
                meta: None,
                cause,
                body,
            };
            event.id = event.derived_id(0).into();
            self.stage(
                batch,
                Record {
                    event,
                    received_at: batch.received_at,
                    key: None,
                    book,
                    undoes: None,
                },
                None,
            );
        }
    }
}
