//! The support desk, on a running stack.

mod alerts;
mod desk;
mod orders;
mod ring;
mod story;
mod suspects;
mod trace;
