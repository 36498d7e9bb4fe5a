//! The Postgres side: migrations, the projector that keeps the views current, and typed queries.
//!
//! All of it is a cache. Drop the two schemas and the projector makes the same rows again from the logs.

pub mod export;
pub mod projector;
pub mod queries;

mod batch;
mod copy;
mod database;
mod frozen;
mod numeric;
mod shadow;
mod statistics;

pub use batch::{income::quarter_of, system_time};
pub use database::{Database, Error};
