//! The fold: what a span of the logs does to the tables, gathered so that one transaction writes it all.

mod actions;
mod bonuses;
mod books;
mod companies;
mod days;
mod events;
mod faucet_days;
mod flow;
mod flows;
mod fold;
mod gifts;
mod goods;
mod history;
mod holder;
mod imports;
mod income;
mod latest;
mod metas;
mod moves;
mod nights;
mod payouts;
mod player;
mod progress;
mod quarter;
mod reversed;
mod sims;
mod standings;
mod town;
mod work;
mod worlds;

pub use flow::{AccountFlow, debtor};
pub(crate) use fold::Batch;
pub(crate) use player::PlayerBatch;
pub use quarter::quarter_of;
pub(crate) use town::TownBatch;
