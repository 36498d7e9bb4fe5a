//! The pieces that pages are made of.

mod card;
mod currencies;
mod events;
mod form;
mod goods;
mod pagination;
mod play;
mod player;
pub(crate) mod replay;
mod table;
mod town;

pub(crate) use card::{badge, card, card_with, empty_state, event_fields, meter, tile};
pub(crate) use currencies::Currencies;
pub(crate) use events::event_details;
pub(crate) use form::{select_field, sims_filter};
pub(crate) use goods::{account_link, coins, event_link, goods, instance_link, item_link, lots};
pub(crate) use pagination::{Pagination, ROWS_PER_PAGE};
pub(crate) use table::{Column, cell, table};
pub(crate) use town::town_status;
