//! The `complete` game on real servers.

mod views;
