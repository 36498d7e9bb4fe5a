//! Reads files as people save them, in bounded memory.
//!
//! [`decode`] turns bytes into UTF-8, [`Document`] tells JSON from CSV and workbooks, and a [`Table`] gives rows of
//! cells. None of those knows what the file is about. [`events()`] puts them together for a file of events.

mod cell;
mod columns;
mod decimal;
mod document;
mod events;
mod numbers;
mod quotes;
mod records;
mod schema;
mod spool;
mod table;
mod text;
mod workbook;

pub use cell::{Cell, check_not_float, check_not_rounded};
pub use decimal::DecimalMark;
pub use document::{Document, Format};
pub use events::{Events, events};
pub use numbers::Numbers;
pub use quotes::Quotes;
pub use spool::Spool;
pub use table::{Row, Table};
pub use text::{Encoding, Text, decode, encoding, whole_text};
