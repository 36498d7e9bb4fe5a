//! The blocks that players have placed, and that nobody has broken since.

use serde::{Deserialize, Serialize};
use tollgate_collections::Recent;
use tollgate_events::{
    Edition, Timestamp,
    derived::{BareDerived, DerivedBody, SkipReason},
    input::{Event, Input},
};

use crate::{Block, BlockUse, Catalogue, PlacedBlocks, Planes, Spot};

#[derive(Default, Serialize, Deserialize)]
pub struct Placements(Recent<Placed>);

/// The two differ where a backlog places a block that has been placed again since.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Placed {
    first_at: Timestamp,
    last_at: Timestamp,
}

impl Placements {
    /// Whether a player had placed it by `at`.
    pub(crate) fn has(&self, block: Block, at: Timestamp) -> bool {
        let placed = || self.0.get(block.fingerprint(""));
        !self.0.is_empty() && placed().is_some_and(|placed| placed.first_at <= at)
    }

    /// Folds any input of the world, with what the service recorded for it.
    pub fn evolve(
        &mut self,
        (event, recorded): (&Event, &[BareDerived]),
        planes: &mut Planes,
        catalogue: &Catalogue,
        settings: PlacedBlocks,
        edition: Edition,
    ) {
        let Input::ActionPerformed(action) = &event.body else {
            return;
        };
        if action.failed == Some(true) || (self.0.is_empty() && !catalogue.has_placing()) {
            return;
        }
        let key = planes.visit(Spot::of_action(action)).fingerprint("");
        let known = self.0.get(key);
        let at = event.at;
        match catalogue.find(&action.action, edition).block_use {
            BlockUse::Places => {
                let placed = Placed {
                    first_at: known.map_or(at, |known| known.first_at.min(at)),
                    last_at: known.map_or(at, |known| known.last_at.max(at)),
                };
                self.0.set(key, placed, settings.remembered.0 as usize);
            }
            BlockUse::Breaks
                if known.is_some_and(|known| known.last_at <= at) && !was_refused(recorded) =>
            {
                self.0.remove(key)
            }
            BlockUse::Breaks | BlockUse::Leaves => {}
        }
    }
}

/// A swing that the player had no energy for broke nothing. Each service records that in its own way.
fn was_refused(recorded: &[BareDerived]) -> bool {
    recorded.iter().any(|derived| match &derived.body {
        DerivedBody::EffortRefused(_) => true,
        DerivedBody::PayoutSkipped(skip) => {
            matches!(
                skip.reason,
                SkipReason::NoEnergy | SkipReason::NoSleepPoints
            )
        }
        _ => false,
    })
}
