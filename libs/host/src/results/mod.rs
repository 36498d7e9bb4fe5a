//! Derived events on their way out to games: whole again, and parsed only when somebody wants them.
//!
//! A commit's **entries** are its events, and for progression also the inputs that are passed on to games.

mod backlog;
mod budget;
mod entry;
mod fetcher;
mod index;
mod live;
mod page;
mod result_log;

pub use entry::RawDerived;
pub(crate) use live::LiveQueue;
pub use page::{Mark, Page};
pub use result_log::{ResultLog, ResultLogs, ResultReader};
