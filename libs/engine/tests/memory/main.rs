//! What the rules' state costs in bytes, as the allocator counts them.
#![cfg(test)]

mod allocator;
mod players;
mod requests;
mod scenario;
mod towns;
mod worlds;
