//! What a build does with the data that an earlier or a later one left.

mod exports;
mod released;
mod sentences;
mod stuck;
mod versions;
mod views;
