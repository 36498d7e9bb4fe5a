//! The one loop that every rules service runs, with its snapshots, its state reads and its results on their way out.
//!
//! It knows events and the `Decider` trait, and no rule.

pub mod cache;
pub mod clock;
pub mod health;
pub mod history;
pub mod join;
pub mod metrics;
pub mod nights;
pub mod replay;
pub mod requests;
pub mod results;
pub mod service;
pub mod snapshot;
pub mod subjects;

use tollgate_events::Service;
use tollgate_log::INPUT_LOG;

/// The logs of a partition, each after those that its writer reads.
pub const LOGS: [&str; 4] = [
    INPUT_LOG,
    Service::Progression.as_str(),
    Service::Payout.as_str(),
    Service::Town.as_str(),
];

/// Only what stands outside the rules may look at it.
pub fn real_time() -> tollgate_events::Timestamp {
    clock::read().now
}
