//! Lists about goods that more than one page shows, each with its query.

mod auctions;
mod charges;
mod instances;
mod listing;
mod trades;

pub(crate) use auctions::auctions;
pub(crate) use charges::charges;
pub(crate) use instances::instances;
pub(crate) use listing::{Listing, player_json};
pub(crate) use trades::trades;
