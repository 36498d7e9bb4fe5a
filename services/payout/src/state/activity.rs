//! What a player has been doing lately: all that the gate, the dampers and the chain look at.

use serde::{Deserialize, Serialize};
use tollgate_events::{Id, Map, Set, Timestamp};
use tollgate_gate::{Afk, Chunk, IdleTimer};

use super::paid::{PaidActions, Spans};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Activity {
    pub idle: IdleTimer,
    pub paid: PaidActions,
    /// By action.
    explored: Map<Id, Set<Chunk>>,
}

impl Activity {
    pub(super) fn prefetch(&self) {
        self.idle.prefetch();
        self.paid.prefetch();
    }

    /// Drops the windows of a player who has stopped.
    pub(crate) fn sweep(&mut self, afk: Afk, spans: Spans, clock: Timestamp) {
        if self.idle.sweep(afk, clock) && self.paid.are_over(spans, clock) {
            self.paid = PaidActions::default();
        }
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
