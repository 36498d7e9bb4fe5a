//! What the rule crates share: the trait that the service loop runs, their parts of the rule book, and dice.

pub mod board;
pub mod book;
pub mod check;
pub mod decision;
pub mod follow_ups;

mod cooldown;
mod decider;
mod dice;
mod query;
mod stamps;

pub use cooldown::Cooldown;
pub use decider::Decider;
pub use dice::Dice;
pub use query::Query;
pub use stamps::{KEPT_DAYS, as_of, is_outdated, oldest_priced};
