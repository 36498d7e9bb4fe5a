//! The support desk's vocabulary, which the gateway, the console and the CLI share, and its pure logic.

pub mod alerts;
pub mod order;
pub mod staff_log;
pub mod story;
pub mod suspects;
pub mod trace;
pub mod typed_amount;
