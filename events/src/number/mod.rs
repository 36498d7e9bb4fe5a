//! Exact numbers. Each is read from its text, and none is ever a float. In a snapshot each is its integer.

pub(crate) mod decimal;

mod amount;
mod factor;
mod measure;
mod multiplier;

pub use amount::{Amount, Balance, Pay, Quantity};
pub use factor::Factor;
pub use measure::{Count, Measure};
pub use multiplier::Multiplier;
