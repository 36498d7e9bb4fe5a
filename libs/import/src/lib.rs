//! Reads a file of players, as another system or an earlier season exported it, into `player.imported` events.

mod batches;
mod columns;
mod event;
mod fields;
mod goods;
mod ignored;
mod levels;
mod merged;
mod names;
mod options;
mod places;
mod players;
mod plugins;
mod reading;
mod records;
mod row;
mod view;

pub use options::Options;
pub use places::Places;
pub use players::{Players, Totals};
pub use reading::no_free_slot;
