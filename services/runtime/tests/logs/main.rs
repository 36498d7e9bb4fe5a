//! The log and the service loop, on a broker in memory that fails where a test tells it to.
#![cfg(test)]

mod memory;

mod fence;
mod service;
