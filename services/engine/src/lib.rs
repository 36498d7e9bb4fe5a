//! Everything between an event and its results that needs no server: the rule book, admission and the clock.
//!
//! The services and `eval` run this same code, so they cannot disagree.

pub mod admission;
pub mod book;

mod clock;
mod decider;
mod pipeline;

pub use decider::Decider;
pub use pipeline::{Output, Pipeline};
pub use tollgate_payout::{Economy, Impossible};
