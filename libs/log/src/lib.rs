//! Fenced, hash-chained logs of lines on NATS JetStream. Nothing here knows what a line means.

pub mod api;
pub mod login;
pub mod version;

mod broker;
mod chain;
mod error;
mod failover;
mod frame;
mod log;
mod packing;
mod parts;
mod store;
mod stream;
mod writes;

pub use broker::{Broker, INPUT_LOG, Partition, TIMEOUT};
pub use chain::{Chain, Commit};
pub use error::{Halt, LogError, MayHalt, Outage, Unavailable};
pub use frame::{Cursor, Cursors, Frame, Hash, Header};
pub use log::{Appended, COMMIT_BYTES, Log, parse_lines};
pub use parts::Parts;
pub use store::{Logs, Message, Store};
pub use stream::Stream;
pub use writes::WriteProblem;
