//! A module for each page, which imports nothing from another page.
//!
//! Queries read the sums and the indexed rows, and never a whole history.

pub(crate) mod alerts;
pub(crate) mod desk;
pub(crate) mod economy;
pub(crate) mod farmers;
pub(crate) mod feed;
pub(crate) mod group;
pub(crate) mod groups;
pub(crate) mod health;
pub(crate) mod instance;
pub(crate) mod item;
pub(crate) mod leaderboards;
pub(crate) mod market;
pub(crate) mod player;
pub(crate) mod players;
pub(crate) mod receipt;
pub(crate) mod replays;
pub(crate) mod rules;
pub(crate) mod sign_in;
pub(crate) mod story;
pub(crate) mod suspects;
pub(crate) mod town;
pub(crate) mod towns;
pub(crate) mod trace;
pub(crate) mod whatif;
pub(crate) mod worlds;
