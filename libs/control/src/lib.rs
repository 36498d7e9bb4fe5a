//! What stands beside the partitions' logs: where each world lives, the keys, and players' display names.

pub mod keys;
pub mod names;

mod control;

pub use control::{Control, for_each_partition};
