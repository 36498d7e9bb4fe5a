//! Which gains of skill XP have been reversed. Payout decides later, so progression cannot ask it.

use serde::{Deserialize, Serialize};
use tollgate_collections::HashMap;
use tollgate_events::input::{Input, Part, Record};
use uuid::Uuid;

/// With whether the XP was taken. A payout that edition 1 reversed kept its skill XP, and is not reversed again.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ReversedGains(HashMap<Uuid, bool>);

impl ReversedGains {
    pub(crate) fn has(&self, part: &Part) -> bool {
        self.0.get(&part.of.event).is_some()
    }

    pub(crate) fn was_taken(&self, part: &Part) -> bool {
        self.0.get(&part.of.event) == Some(&true)
    }

    pub(crate) fn evolve(&mut self, record: &Record) {
        match (&record.event.body, &record.undoes) {
            (Input::ReversalOrdered(_), Some(undone)) => {
                for part in undone.parts.iter().filter(|part| !part.skills.is_empty()) {
                    if !self.has(part) {
                        self.0.insert(part.of.event, true);
                    }
                }
            }
            (Input::ReversalOrdered(order), None) => {
                if let Some(payout) = order.of.as_ref().filter(|of| of.xp.is_some()) {
                    self.0.insert(payout.event, false);
                }
            }
            (Input::ReversalUndone(_), Some(undone)) => {
                for part in undone.restorable() {
                    if self.was_taken(part) {
                        self.0.remove(&part.of.event);
                    }
                }
            }
            _ => {}
        }
    }
}
