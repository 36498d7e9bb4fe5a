//! Follows the coins and items of some events to whoever has them now.
//!
//! They leave an account before any of its own, so the tracer needs no balances: only the moves of the accounts that
//! they reach. That is why the logs and SQL's indexes can both feed it.

mod exchange;
mod followed;
mod leg;
mod log;
mod netting;
mod parcels;
mod payments;
mod prices;
mod recovery;
mod report;
mod sellers;
mod settle;
mod tracer;
mod undoings;

#[cfg(test)]
mod tests;

pub use leg::{Leg, Stuff, Why, source_parts};
pub use log::LogTracer;
pub use prices::{BookPrice, PRICE_TRADES, Prices};
pub use report::{Flow, FlowKind, Holding, Taking, Trace};
pub use sellers::honest_sellers;
pub use tracer::{MAX_MOVES, TooLarge, Tracer};
pub use undoings::{Eraser, Undoings};
