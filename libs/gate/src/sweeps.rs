//! When to forget what the players who have stopped were doing.

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Edition, Timestamp,
    input::{Event, Input},
};

use crate::superseded;

const EVERY_S: i64 = 3600;

/// A player none of whose actions arrives between two sweeps is forgotten at the second.
///
/// Arrival is measured by the strikes in the log, since `eval` and an export have no times of receipt. Hours that are
/// struck with no action between them count as one: the clock is only catching up, and a backlog may be right
/// behind it. A night's end counts anyway, so that a world where nobody plays is swept too.
#[derive(Default, Serialize, Deserialize)]
pub struct Sweeps {
    last_at: Option<Timestamp>,
    has_seen_play: bool,
}

impl Sweeps {
    /// Folds any input of the world. Returns whether to sweep now.
    pub fn evolve(&mut self, event: &Event, edition: Edition) -> bool {
        let counts = match event.body {
            Input::ActionPerformed(_) => {
                self.has_seen_play = true;
                false
            }
            Input::HourStruck(_) => self.has_seen_play,
            Input::NightEnded(_) => true,
            _ => false,
        };
        let is_due = counts
            && self
                .last_at
                .is_none_or(|last| !last.is_within(EVERY_S, event.at))
            && !superseded::never_sweeps(edition);
        if is_due {
            self.last_at = Some(event.at);
            self.has_seen_play = false;
        }
        is_due
    }
}
