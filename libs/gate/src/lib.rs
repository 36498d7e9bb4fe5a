//! The gate: which actions are idle, or on a placed block.
//!
//! Payout does not pay them and progression does not teach by them. Progression decides first, so each service
//! keeps this state for itself, and this one piece of code keeps the two agreed.

mod place;

pub use place::{Block, Chunk, Planes, Spot};

use serde::{Deserialize, Serialize};
use tollgate_decider::sections;
use tollgate_events::{
    Count, Measure, Timestamp,
    input::{Action, Input},
};

sections! {
    #[derive(Copy)]
    pub struct Afk {
        /// A player idle this long or longer is not paid.
        pub after_s: Count,
    }

    #[derive(Copy)]
    pub struct PlacedBlocks {
        /// Whether a block that a player placed pays when it is broken.
        pub pay: bool,
    }
}

/// The gate's keys in a book's `[payout]` section.
#[derive(Clone, Copy, Deserialize)]
pub struct Gate {
    pub afk: Afk,
    pub placed_blocks: PlacedBlocks,
}

/// Why the gate stops an action.
#[derive(Debug, PartialEq, Eq)]
pub enum Gated {
    Idle(Measure),
    PlacedBlock,
}

/// What the gate remembers of one player.
#[derive(Default, Serialize, Deserialize)]
pub struct IdleTimer(Option<Streak>);

/// Actions of any kind at one block.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Streak {
    block: Block,
    began_at: Timestamp,
    last_at: Timestamp,
}

impl Gate {
    /// For an action that passes, how long the player has been idle.
    pub fn check(
        self,
        timer: &IdleTimer,
        action: &Action,
        block: Block,
        now: Timestamp,
    ) -> Result<Measure, Gated> {
        let idle_s = action
            .idle_s
            .unwrap_or_else(|| now.seconds_since(timer.streak_with(block, self.afk, now).began_at));
        if idle_s >= Measure::whole(self.afk.after_s.into()) {
            return Err(Gated::Idle(idle_s));
        }
        if action.placed == Some(true) && !self.placed_blocks.pay {
            return Err(Gated::PlacedBlock);
        }
        Ok(idle_s)
    }
}

impl IdleTimer {
    /// Whether [`Self::evolve`] can change anything for this input.
    pub fn reads(input: &Input) -> bool {
        matches!(input, Input::ActionPerformed(_) | Input::PlayerActive(_))
    }

    /// Folds one of the player's inputs, whatever the rules made of it.
    pub fn evolve(&mut self, input: &Input, planes: &mut Planes, afk: Afk, now: Timestamp) {
        match input {
            Input::ActionPerformed(action) => {
                let block = planes.visit(Spot::of_action(action));
                self.0 = Some(self.streak_with(block, afk, now));
            }
            Input::PlayerActive(_) => self.0 = None,
            _ => {}
        }
    }

    fn streak_with(&self, block: Block, afk: Afk, now: Timestamp) -> Streak {
        let continued = self
            .0
            .filter(|streak| streak.block == block && streak.last_at.is_within(afk.after_s, now));
        Streak {
            block,
            began_at: continued.map_or(now, |streak| streak.began_at),
            last_at: now,
        }
    }
}
