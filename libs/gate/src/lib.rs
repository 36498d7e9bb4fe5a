//! The gate: which entry of the catalogue an action means, and whether it is idle or on a placed block.
//!
//! Payout does not pay those and progression does not teach by them. Progression decides first, so each service
//! keeps this state for itself, and this one piece of code keeps the two agreed.

mod aliases;
mod block_cooldowns;
mod catalogue;
mod idle;
mod memo;
mod pattern;
mod place;
mod placements;
mod superseded;
mod sweeps;
mod timeline;

pub use aliases::{Aliases, known_as};
pub use block_cooldowns::BlockCooldowns;
pub use catalogue::{BlockUse, Catalogue, Found, Listing, is_stationary_profession};
pub use idle::IdleTimer;
pub use pattern::{Pattern, WILDCARD, is_pattern};
pub use place::{Block, Chunk, Planes, Spot};
pub use placements::Placements;
pub use sweeps::Sweeps;
pub use timeline::{Entry, Spare, Timeline};

use tollgate_decider::sections;
use tollgate_events::{Count, Edition, Id, Measure, Timestamp, input::Action};

sections! {
    #[derive(Copy)]
    pub struct Afk {
        /// A player idle this long or longer is not paid.
        pub after_s: Count,
        /// The same for a `stationary` action with no `idle_s`, where this is the longer.
        #[serde(default = "half_an_hour")]
        pub stationary_after_s: Count,
    }

    #[derive(Copy)]
    pub struct PlacedBlocks {
        /// Whether a block that a player placed pays when it is broken.
        pub pay: bool,
        /// Whether a player is paid for placing a block again, after they have broken one of its kind that was placed.
        #[serde(default = "yes")]
        pub pay_reused: bool,
        /// How many of the latest placed blocks a world remembers, at least. It keeps as many blocks' cooldowns.
        #[serde(default = "remembered_blocks")]
        pub remembered: Count,
    }
}

/// The gate's keys in a book's `[payout]` section.
#[derive(Clone, Copy)]
pub struct Gate {
    pub afk: Afk,
    pub placed_blocks: PlacedBlocks,
}

/// An action as the gate sees it.
pub struct Attempt<'a> {
    pub player: &'a Id,
    pub action: &'a Action,
    pub block: Block,
    pub found: &'a Found,
    pub at: Timestamp,
}

/// Why the gate stops an action.
#[derive(Debug, PartialEq, Eq)]
pub enum Gated {
    Idle { idle_s: Measure, after_s: Count },
    PlacedBlock,
    ReusedBlock,
}

fn yes() -> bool {
    true
}

fn half_an_hour() -> Count {
    Count(1800)
}

fn remembered_blocks() -> Count {
    Count(400_000)
}

impl Gate {
    /// For an action that passes, how long the player has been idle.
    pub fn check(
        self,
        timer: &IdleTimer,
        placements: &Placements,
        attempt: &Attempt,
        edition: Edition,
    ) -> Result<Measure, Gated> {
        let Attempt {
            player,
            action,
            block,
            found,
            at,
        } = *attempt;
        if action.is_party_share() {
            return Ok(Measure::default());
        }
        let afk = self.afk;
        // A game that measures idle time sees more than the block, and needs no allowance.
        let has_longer = found.is_stationary
            && action.idle_s.is_none()
            && !superseded::ignores_stationary(edition);
        let after_s = if has_longer {
            afk.after_s.max(afk.stationary_after_s)
        } else {
            afk.after_s
        };
        let idle_s = action
            .idle_s
            .unwrap_or_else(|| timer.idle_s(block, afk, edition, at));
        if idle_s >= Measure::whole(after_s.into()) {
            return Err(Gated::Idle { idle_s, after_s });
        }
        let is_placed = action.placed == Some(true)
            || (found.block_use == BlockUse::Breaks && placements.has(block, action, at));
        if is_placed && !self.placed_blocks.pay {
            return Err(Gated::PlacedBlock);
        }
        if found.block_use.places()
            && !self.placed_blocks.pay_reused
            && placements.is_reused(player, action)
        {
            return Err(Gated::ReusedBlock);
        }
        Ok(idle_s)
    }
}
