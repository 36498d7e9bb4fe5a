//! The blocks that players have placed, and that nobody has broken since.

use serde::{Deserialize, Serialize};
use tollgate_collections::{Recent, stable_hash};
use tollgate_events::{
    Edition, Id, Timestamp,
    derived::{BareDerived, DerivedBody, SkipReason},
    input::{Action, Event, Input},
};

use crate::{Block, BlockUse, Catalogue, PlacedBlocks, Planes, Spot};

#[derive(Default, Serialize, Deserialize)]
pub struct Placements {
    /// A block that grows is kept with its kind, and any other with none.
    blocks: Recent<Placed>,
    /// By player and kind: how many placed blocks they have broken, and not yet placed again.
    taken_back: Recent<u32>,
}

/// The two differ where a backlog places a block that has been placed again since.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Placed {
    first_at: Timestamp,
    last_at: Timestamp,
}

impl Placements {
    /// Whether a player had placed what `action` breaks, by `at`.
    pub(crate) fn has(&self, block: Block, action: &Action, at: Timestamp) -> bool {
        !self.blocks.is_empty()
            && self
                .marks(block, action)
                .any(|(_, placed)| placed.first_at <= at)
    }

    pub(crate) fn is_reused(&self, player: &Id, action: &Action) -> bool {
        self.taken_back.get(holding(player, action)).is_some()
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
        let (Input::ActionPerformed(action), Some(player)) = (&event.body, &event.player) else {
            return;
        };
        if action.failed == Some(true) || (self.blocks.is_empty() && !catalogue.has_placing()) {
            return;
        }
        let block = planes.visit(Spot::of_action(action));
        let limit = settings.remembered.0 as usize;
        let change = match catalogue.find(&action.action, edition).block_use {
            BlockUse::Places => {
                self.place(block.fingerprint(""), event.at, limit);
                -1
            }
            BlockUse::Grows => {
                self.clear(block, action, event.at);
                self.place(block.fingerprint(kind(action)), event.at, limit);
                -1
            }
            BlockUse::Breaks if !was_refused(recorded) => {
                let was_placed = self.clear(block, action, event.at) || action.placed == Some(true);
                i32::from(was_placed)
            }
            BlockUse::Breaks | BlockUse::Leaves => 0,
        };
        if change != 0 && !settings.pay_reused {
            let key = holding(player, action);
            match self
                .taken_back
                .get(key)
                .unwrap_or(0)
                .saturating_add_signed(change)
            {
                0 => self.taken_back.remove(key),
                count => self.taken_back.set(key, count, limit),
            }
        }
    }

    fn marks(&self, block: Block, action: &Action) -> impl Iterator<Item = (u64, Placed)> {
        let keys = ["", kind(action)]
            .into_iter()
            .map(move |kind| block.fingerprint(kind));
        keys.filter_map(|key| Some((key, self.blocks.get(key)?)))
    }

    fn place(&mut self, key: u64, at: Timestamp, limit: usize) {
        let known = self.blocks.get(key);
        let placed = Placed {
            first_at: known.map_or(at, |known| known.first_at.min(at)),
            last_at: known.map_or(at, |known| known.last_at.max(at)),
        };
        self.blocks.set(key, placed, limit);
    }

    /// Returns whether it had been placed by `at`. A later placing keeps its mark.
    fn clear(&mut self, block: Block, action: &Action, at: Timestamp) -> bool {
        let marks = Vec::from_iter(self.marks(block, action));
        for (key, _) in marks.iter().filter(|(_, placed)| placed.last_at <= at) {
            self.blocks.remove(*key);
        }
        marks.iter().any(|(_, placed)| placed.first_at <= at)
    }
}

/// Its id without the verb.
fn kind(action: &Action) -> &str {
    let id = action.action.as_str();
    id.split_once('.').map_or(id, |(_, kind)| kind)
}

fn holding(player: &Id, action: &Action) -> u64 {
    // No id holds a zero byte.
    stable_hash(&[player.as_bytes(), &[0], kind(action).as_bytes()])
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
