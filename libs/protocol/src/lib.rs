//! What games and the gateway say to each other: events on their way in, the answers, and the keys that sign in.

pub mod answer;
pub mod key;
pub mod repeats;
pub mod split;
pub mod status;
mod trade_checks;
pub mod wire;

mod checks;
mod nesting;
