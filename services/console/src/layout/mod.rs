//! What stands around every page.

mod direction;
mod document;
mod error_page;
mod world_page;

pub(crate) use document::{KEYS_PATH, plain_page, sign_out, wide_page};
pub(crate) use error_page::error_page;
pub(crate) use world_page::{Page, render};
