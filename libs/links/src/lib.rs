//! The parts of a rule book that join the systems: links, goals, loot tables and the atlas.
//!
//! Each service reads them through this one piece of code, so all three agree on who does what.

pub mod atlas;
pub mod sims;

mod goal;
mod links;
mod loot;
mod track;
mod wiring;

pub use goal::{Counter, Goal, Reset, Reward, Step, TimedSegment};
pub use links::{Does, Effect, Links, NightHours, Penalty, TownLinks};
pub use loot::{LootEntry, LootTable, Odds};
pub use track::{ActionNames, Track, TrackKind, TrackStep};
pub use wiring::{Include, Wiring};

/// The empty tables of the default book, as commented TOML.
pub const DEFAULT_BOOK: &str = include_str!("../book/links.toml");
