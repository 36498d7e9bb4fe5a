//! Long lists, a page at a time.

use maud::{Markup, html};

use crate::{error::PageError, params::Params};

pub(crate) const ROWS_PER_PAGE: usize = 25;

/// One page of a long list. Its query asks for `limit` rows, one more than are shown, to learn if
/// there are more.
pub(crate) struct Pagination {
    name: &'static str,
    page: u32,
    pub limit: i64,
    pub offset: i64,
}

impl Pagination {
    /// `name` is the parameter that holds the page's number.
    pub(crate) fn of(params: &Params, name: &'static str, rows: usize) -> Result<Self, PageError> {
        assert!(rows > 0, "a page shows at least one row");
        let page = params
            .number::<std::num::NonZeroU32>(name)?
            .map_or(1, u32::from);
        Ok(Self {
            name,
            page,
            limit: rows as i64 + 1,
            offset: i64::from(page - 1) * rows as i64,
        })
    }

    /// Cuts `rows` to the page, and gives the links to its neighbours.
    pub(crate) fn trim_and_link<T>(&self, params: &Params, rows: &mut Vec<T>) -> Markup {
        let has_more = rows.len() as i64 == self.limit;
        rows.truncate(self.limit as usize - 1);
        let to = |page: u32| {
            format!(
                "{}#{}",
                params.with(&[(self.name, &page.to_string())]),
                self.name
            )
        };
        html! {
            @if has_more || self.page > 1 {
                div.pager {
                    span { "Page " (self.page) }
                    @if self.page > 1 {
                        a.button href=(to(self.page - 1)) rel="prev" { "Previous" }
                    }
                    @if has_more {
                        a.button href=(to(self.page.saturating_add(1))) rel="next" { "Next" }
                    }
                }
            }
        }
    }
}
