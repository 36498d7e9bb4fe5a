//! Bonuses, and the segments of players that they can be for.
//!
//! Payout applies them to coins and job XP, and progression to skill XP. Progression decides first, so each service
//! keeps the players' segments for itself, and this one piece of code keeps the two agreed.

mod bonus;
mod bonuses;
mod facts;
mod memberships;
mod schedule;
mod segments;

pub use bonus::Bonus;
pub use bonuses::{Bonuses, Occasion, Running};
pub use memberships::{Member, Memberships};
pub use schedule::{Hours, Moment, Weekday};
pub use segments::{Audience, DrawKey, Segments};
