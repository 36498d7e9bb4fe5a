//! What happens in a world: the events that games and admins send, and the clock's strikes.

pub(crate) mod action;
mod event;
mod facts;
pub(crate) mod follow_up;
pub(crate) mod fork;
pub(crate) mod groups;
pub(crate) mod import;
pub(crate) mod life;
pub(crate) mod links;
mod meta;
pub(crate) mod payout;
pub(crate) mod progression;
mod record;
pub(crate) mod reversal;
pub(crate) mod sims;
pub(crate) mod staff;
pub(crate) mod town;
pub(crate) mod trade;
pub(crate) mod world;

pub use crate::types::{Input, PayoutInput, ProgressionInput, SimsInput, TownInput};
pub use action::{Action, ChunkAt, ChunksRevealed, Position};
pub use event::Event;
pub use facts::{Fact, Facts};
pub use follow_up::*;
pub use fork::Forking;
pub use groups::*;
pub use import::{Import, ImportPart, ImportedInstance};
pub use life::{Erasure, RulesScheduled};
pub use links::*;
pub use meta::Meta;
pub use payout::*;
pub use progression::*;
pub use record::Record;
pub use reversal::{Bought, Part, Reversal, Reversed, Undone};
pub use sims::*;
pub use staff::*;
pub use town::*;
pub use trade::*;
pub use world::{
    ClockKind, EditionBegan, Empty, IdFreed, Overlay, RulesPublished, Strike, WorldCreated,
};
