//! The Postgres side: the tables, the views, the projector that keeps them current, and typed queries.
//!
//! All of it is a cache. Drop the two schemas and the projector makes the same rows again from the logs.

pub mod export;
pub mod projector;
pub mod queries;

mod batch;
mod column;
mod copy;
mod cursors;
mod database;
mod error;
mod frozen;
mod migrations;
mod rows;
mod sentences;
mod shadow;
mod statistics;
mod upgrade;
mod versions;
mod views;
mod zones;

pub use batch::{AccountFlow, debtor, quarter_of};
pub use column::system_time;
pub use database::{Database, Parameter, Snapshot, SqlType};
pub use error::Error;
