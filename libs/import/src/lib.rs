//! Reads a file of players, as another system or an earlier season exported it, into `player.imported` events.

mod columns;
mod event;
mod fields;
mod ignored;
mod names;
mod options;
mod players;
mod records;

pub use options::Options;
pub use players::{Players, Totals};
