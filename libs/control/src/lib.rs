//! What stands beside the partitions' logs: where each world lives, the keys, and players' display names.

pub mod calls;
pub mod key_history;
pub mod keys;
pub mod names;
pub mod tickets;

mod control;

pub use control::{Control, for_each_partition};
