//! Long lists come a page at a time.

use schemars::JsonSchema;
use serde::Serialize;

const PAGE_SIZE: usize = 100;

#[derive(Serialize, JsonSchema)]
pub(super) struct Page {
    /// From 1.
    page: u32,
    pages: usize,
    total: usize,
}

impl Page {
    /// Those of `all` that are on `page`.
    pub(super) fn of<T>(all: impl Iterator<Item = T>, page: u32) -> (Self, Vec<T>) {
        let wanted = (page as usize).saturating_sub(1);
        let mut total = 0;
        let mut listed = Vec::new();
        for entry in all {
            if total / PAGE_SIZE == wanted {
                listed.push(entry);
            }
            total += 1;
        }
        let pages = total.div_ceil(PAGE_SIZE);
        (Self { page, pages, total }, listed)
    }
}
