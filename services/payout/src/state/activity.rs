//! What a player has been doing lately: all that the gate, the dampers and the chain look at.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tollgate_collections::Packable;
use tollgate_events::{Id, Map, Set, Timestamp};
use tollgate_gate::{Afk, Chunk, IdleTimer};

use super::paid::{PaidActions, Spans};

/// Packing takes time for every entry, so a player who keeps leaving pays for it with an action for each so many.
const ENTRIES_PACKED_PER_ACTION: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Activity {
    pub idle: IdleTimer,
    paid: Packable<PaidActions>,
    /// The latest time among `paid`, so that a sweep need not unpack them.
    latest_paid_at: Option<Timestamp>,
    paid_since_packing: usize,
    /// By action.
    explored: Map<Id, Set<Chunk>>,
}

impl Activity {
    pub(super) fn prefetch(&self) {
        self.idle.prefetch();
        if let Some(paid) = self.paid.if_open() {
            paid.prefetch();
        }
    }

    pub(super) fn paid_if_open(&self) -> Option<&PaidActions> {
        self.paid.if_open()
    }

    pub(crate) fn paid(&self) -> Cow<'_, PaidActions> {
        self.paid.read()
    }

    /// For noting one more, at `at`.
    pub(crate) fn paid_mut(&mut self, at: Timestamp) -> &mut PaidActions {
        self.latest_paid_at = self.latest_paid_at.max(Some(at));
        self.paid_since_packing += 1;
        self.paid.open()
    }

    /// For a player who has left. A backlog of theirs may still come, so nothing is lost.
    pub(crate) fn pack(&mut self) {
        let affordable = 1..=self.paid_since_packing * ENTRIES_PACKED_PER_ACTION;
        if self
            .paid
            .if_open()
            .is_some_and(|paid| affordable.contains(&paid.count()))
        {
            self.paid.pack();
            self.paid_since_packing = 0;
        }
    }

    /// Drops the windows of a player who has stopped, once an action at `clock` would count nothing in them.
    pub(crate) fn sweep(&mut self, afk: Afk, spans: Spans, clock: Timestamp) {
        let is_over = |at: Timestamp| !at.is_within(spans.longest_s(), clock);
        if self.idle.sweep(afk, clock) && self.latest_paid_at.is_some_and(is_over) {
            self.paid = Packable::default();
            self.latest_paid_at = None;
        }
    }

    pub(crate) fn has_windows(&self) -> bool {
        !self.idle.is_empty() || self.latest_paid_at.is_some()
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_windows() && self.explored.is_empty()
    }

    pub(crate) fn has_explored(&self, action: &Id, chunk: Chunk) -> bool {
        self.explored
            .get(action)
            .is_some_and(|chunks| chunks.contains(&chunk))
    }

    pub(crate) fn note_explored(&mut self, action: &Id, chunk: Chunk) {
        self.explored
            .entry(action.clone())
            .or_default()
            .insert(chunk);
    }
}
