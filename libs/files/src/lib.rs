//! Reads files as people save them, in bounded memory.
//!
//! [`decode`] turns bytes into UTF-8, [`Document`] tells JSON from CSV, and a [`Table`] gives rows of cells. None
//! of those knows what the file is about. [`events()`] puts them together for a file of events.

mod cells;
mod columns;
mod document;
mod events;
mod records;
mod schema;
mod table;
mod text;

pub use cells::{DecimalMark, check_not_rounded};
pub use document::Document;
pub use events::{Events, events};
pub use table::{Row, Table};
pub use text::{Encoding, Text, decode, encoding};
