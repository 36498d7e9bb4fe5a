//! What the rule crates' tests share: one world in memory, played through the pipeline that `eval` runs.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod game;
mod progression;
mod timed;
mod town;

pub use game::{Caused, Game, HOUR, START, event, merged, overlay};
pub use timed::{TimedWorld, types};
