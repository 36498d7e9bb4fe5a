//! The log and the service loop, on a broker in memory that fails where a test tells it to.
#![cfg(test)]

mod chaos;
mod memory;
mod partition;
mod snapshot_store;

mod fence;
mod pieces;
mod service;
mod simulation;
mod snapshots;
