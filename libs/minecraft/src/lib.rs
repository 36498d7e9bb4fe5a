//! Reads what a Minecraft server's plugins have saved: Jobs Reborn's jobs and EssentialsX's prices become a rule book,
//! and EssentialsX's and mcMMO's players become rows to import.

pub mod ids;
pub mod mcmmo;
pub mod userdata;

mod book;
mod jobs;
mod notes;
mod worth;
mod yaml;

pub use book::{Converted, convert};
