//! The inputs that the gateway writes by itself: strikes, scheduled books, and the markers of a new edition.

use tollgate_events::{
    Edition, Id, Timestamp,
    input::{ClockKind, EditionBegan, Event, Input, Record, RulesPublished},
};

use super::{Admission, Batch};

/// A boundary of a world's clock, or a scheduled book, that has fallen due.
pub struct Strike(Record);

impl Strike {
    pub fn event(&self) -> &Event {
        &self.0.event
    }
}

impl Admission {
    /// The worlds whose clocks have something to strike, as the log stands: a `wall` one that real time has passed,
    /// or a `manual` one that is part of the way to its `clock.advanced`.
    pub fn clocks_due(&self, now: Timestamp) -> impl Iterator<Item = &Id> {
        self.worlds.due(now)
    }

    /// The next strike of `world` that is due. In a `wall` world it is one at or before `until`, if that is given.
    pub fn next_strike(
        &self,
        batch: &Batch,
        world: &Id,
        until: Option<Timestamp>,
    ) -> Option<Strike> {
        let state = self.world(batch, world)?;
        let (until, cause) = match state.kind {
            ClockKind::Wall => (batch.now?.min(until.or(batch.now)?), None),
            ClockKind::Manual => {
                (state.advancing.as_ref()).map(|(until, id)| (*until, Some(id)))?
            }
        };
        state.next_strike_at().filter(|next| *next <= until)?;
        let boundary = state.clock.due(until);
        // A book for the very instant of a boundary governs that boundary.
        let scheduled = (state.books).due(boundary.as_ref().map_or(until, |(at, _)| *at));
        let (at, cause, body, book) = match scheduled {
            Some((id, scheduled, book)) => {
                let published = Input::RulesPublished(RulesPublished {
                    rules: scheduled.rules.clone(),
                    note: scheduled.note.clone(),
                });
                let book = Some(book.into_recorded());
                (scheduled.from, Some(id), published, book)
            }
            None => {
                let (at, body) = boundary?;
                (at, cause, body, None)
            }
        };
        let mut event = Event {
            id: Id::literal("clock"),
            world: world.clone(),
            at,
            player: None,
            server: None,
            meta: None,
            cause: cause.cloned(),
            body,
        };
        event.id = event.clock_id();
        Some(Strike(Record {
            book,
            utc_offset_s: state.clock.offsets().at(at),
            ..Record::bare(event, batch.received_at)
        }))
    }

    /// `strike` is what [`Self::next_strike`] has just given.
    pub fn strike(&self, batch: &mut Batch, strike: Strike) {
        self.stage(batch, strike.0, None);
    }

    /// Adds every strike that [`Self::next_strike`] gives.
    pub fn strike_all(&self, batch: &mut Batch, world: &Id, until: Option<Timestamp>) {
        while let Some(strike) = self.next_strike(batch, world, until) {
            self.strike(batch, strike);
        }
    }

    /// How many hours the clock of `world` has yet to strike.
    pub fn hours_due(&self, batch: &Batch, world: &Id) -> u64 {
        let hours = || {
            let state = self
                .world(batch, world)
                .filter(|state| !state.is_half_forked())?;
            let until = match state.kind {
                ClockKind::Wall => batch.now?,
                ClockKind::Manual => state.advancing.as_ref()?.0,
            };
            let seconds = until.seconds_since(state.clock.next_at()?).floor();
            Some(u64::try_from(seconds).ok()? / 3600 + 1)
        };
        hours().unwrap_or(0)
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
            .filter(|(_, world)| !world.is_closed && world.edition < Edition::NEWEST)
            // It is copied by its source's editions, and gets its source's markers.
            .filter(|(_, world)| !world.is_half_forked());
        let mut are_all_moved = true;
        for (id, world) in behind {
            if batch.records.len() >= max {
                return false;
            }
            // An export has no place for a marker among the strikes of one `clock.advanced`.
            if world.is_advancing() {
                are_all_moved = false;
                continue;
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
            let record = Record::bare(event, batch.received_at);
            self.stage(batch, record, None);
        }
        are_all_moved
    }
}
