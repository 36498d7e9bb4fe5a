//! The pieces that pages are made of.

mod card;
mod form;
mod pagination;
mod player;
pub(crate) mod replay;
mod table;
mod town;

pub(crate) use card::{badge, card, card_with, empty_state, event_fields, meter, tile};
pub(crate) use form::{select_field, sims_filter};
pub(crate) use pagination::{Pagination, ROWS_PER_PAGE};
pub(crate) use table::{Column, cell, table};
pub(crate) use town::town_status;
