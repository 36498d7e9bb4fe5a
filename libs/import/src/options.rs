//! How a file of players is to be read.

use tollgate_engine::import::Vocabulary;
use tollgate_events::{Id, Timestamp};
use tollgate_files::DecimalMark;

pub struct Options {
    pub world: Id,
    pub at: Timestamp,
    pub vocabulary: Vocabulary,
    pub decimal: Option<DecimalMark>,
    /// Columns or fields to pass over. A name without a dot covers every key under it, though
    /// `balance` is only the book's own currency, and `balances` the others.
    pub ignored: Vec<String>,
}
