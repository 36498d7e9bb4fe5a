//! The fenced, hash-chained logs on NATS JetStream, and the one loop that every rules service runs.

pub mod backup;
pub mod control;
pub mod health;
pub mod join;
pub mod keys;
pub mod log;
pub mod login;
pub mod metrics;
pub mod replay;
pub mod results;
pub mod service;
pub mod snapshot;
pub mod subjects;

mod api;
mod broker;
mod error;
mod failover;
mod frame;
mod names;
mod packing;
mod requests;
mod run;
mod store;
mod stream;

pub use broker::{Broker, INPUT_LOG, Partition};
pub use error::{Halt, LogError, Unavailable};
pub use frame::{Cursor, Hash};
pub use names::Names;
pub use requests::{Progress, Unanswered};
pub use store::{Logs, Message, Store};
pub use stream::Stream;

/// The host's clock. Only what stands outside the rules may look at it.
pub fn real_time() -> tollgate_events::Timestamp {
    let since_1970 = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    tollgate_events::Timestamp::from_micros(since_1970.as_micros() as i64)
}
