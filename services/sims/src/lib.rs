//! Simulated players. They act only by publishing events, and learn only from the results.
//!
//! Everything but [`play`] and [`serve`] is pure: the same seed and the same inputs give the same
//! events.

pub mod play;
pub mod serve;

mod error;
mod field;
mod holdings;
mod hunters;
mod json_lines;
mod link;
mod live;
mod playbook;
mod population;
mod rng;
mod shops;
mod trading;
mod weights;

pub use error::PlayError;
pub use live::{RegionView, Topic};
pub use population::{Plan, Report, Simulation};

use tollgate_events::{Id, Timestamp};

/// Unix seconds. Nothing that a sim does is finer.
type Seconds = i64;

const MINUTE_S: Seconds = 60;
const HOUR_S: Seconds = 60 * MINUTE_S;
pub const DAY_S: Seconds = 24 * HOUR_S;

fn seconds(at: Timestamp) -> Seconds {
    at.seconds_since(Timestamp::default()).floor()
}

fn timestamp(at: Seconds) -> Timestamp {
    Timestamp::default().plus_s(at)
}

/// The id `{kind}-{number}`. A kind can come from a rule book, and is cut where it would not fit.
fn numbered(kind: &str, number: impl std::fmt::Display) -> Id {
    let kind = &kind[..kind.floor_char_boundary(64)];
    format!("{kind}-{number}")
        .parse()
        .expect("part of an id and a number make an id")
}
