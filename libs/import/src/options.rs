//! How a file of players is to be read.

use tollgate_engine::import::Vocabulary;
use tollgate_events::{Id, Timestamp};
use tollgate_files::Format;

pub struct Options {
    pub world: Id,
    pub at: Timestamp,
    pub vocabulary: Vocabulary,
    pub format: Format,
    /// Whether a row with no `slots_bought` may need slots that an earlier import bought. The gateway then checks it.
    pub counts_on_earlier_slots: bool,
    /// Columns or fields to pass over. A name without a dot covers every key under it, though
    /// `balance` is only the book's own currency, and `balances` the others.
    pub ignored: Vec<String>,
}
