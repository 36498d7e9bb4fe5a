//! What stands around each page of a world: the menu, the search and the footer.

use axum::{
    http::header,
    response::{Html, IntoResponse},
};
use maud::{Markup, html};
use tollgate_events::diagnose::quote;

use super::document::{KEYS_PATH, brand, document, sign_out};
use crate::{
    error::PageError,
    request::{PageRequest, PageResult},
};

pub(crate) struct Page {
    /// The path of the menu entry to highlight, such as `/feed`.
    pub section: &'static str,
    pub title: String,
    /// A line under the title.
    pub lead: Markup,
    pub body: Markup,
}

/// Each entry's path, name, and icon as an SVG path on a 24 by 24 grid.
const MENU: [(&str, &str, &str); 15] = [
    ("", "Economy", "M4 4v16h16M8 15l4-5 3 3 5-7"),
    (
        "/players",
        "Players",
        "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20c1-6 13-6 14 0",
    ),
    ("/market", "Market", "M4 8h15l-4-4M20 16H5l4 4"),
    (
        "/groups",
        "Groups",
        "M9 5a3 3 0 1 0 0 6 3 3 0 0 0 0-6M3 19c1-6 11-6 12 0M16 5a3 3 0 0 1 0 6M18 15c2 1 3 2 3 4",
    ),
    (
        "/towns",
        "Towns",
        "M12 3l8 4.5v9L12 21l-8-4.5v-9zM9 15v-4l3-2 3 2v4z",
    ),
    (
        "/leaderboards",
        "Leaderboards",
        "M9 20V5h6v15M3 20v-9h6M15 14h6v6H3",
    ),
    ("/farmers", "Farmers", "M6 21V4h12l-3 4.5 3 4.5H6"),
    (
        "/alerts",
        "Alerts",
        "M6 17v-6a6 6 0 0 1 12 0v6l2 1H4zM10 21h4",
    ),
    ("/approvals", "Approvals", "M4 4h16v16H4zM8 12l3 3 5-6"),
    (
        "/staff-log",
        "Staff log",
        "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
    ),
    ("/feed", "Live feed", "M3 12h4l3-7 4 14 3-7h4"),
    (
        "/rules",
        "Rule book",
        "M19 17V3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h12M5 19a2 2 0 0 1 2-2h12M9 8h6",
    ),
    (
        "/whatif",
        "What-if",
        "M12 21v-8L5 5m7 8 7-8M5 10V5h5m4 0h5v5",
    ),
    (
        "/health",
        "Health",
        "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6zM8.5 12l2.5 2.5 4.5-5",
    ),
    (
        KEYS_PATH,
        "Keys",
        "M8 12a4 4 0 1 0 0 8 4 4 0 0 0 0-8M11 13l9-9M16 8l3 3",
    ),
];

/// Responds with the page, or with the CSV that `?csv=` names.
pub(crate) fn render(mut request: PageRequest, page: Page) -> PageResult {
    match (request.take_download(), request.params.get("csv")) {
        (Some((name, csv)), _) => {
            let file = format!("attachment; filename=\"{name}.csv\"");
            let headers = [
                (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
                (header::CONTENT_DISPOSITION, &file),
            ];
            Ok((headers, csv).into_response())
        }
        (None, Some(name)) => Err(PageError::not_found(format!(
            "this page has no chart {}",
            quote(name)
        ))),
        (None, None) => Ok(world_page(&request, page).into_response()),
    }
}

fn world_page(
    request: &PageRequest,
    Page {
        section,
        title,
        lead,
        body,
    }: Page,
) -> Html<String> {
    let entries = MENU.iter().filter(|(page, ..)| match *page {
        "/whatif" => request.may_run_what_ifs(),
        "/approvals" => request.key.is_staff(),
        KEYS_PATH => request.key.manages_keys(),
        _ => true,
    });
    let url = |page: &str| match page {
        KEYS_PATH => page.into(),
        _ => request.url(page),
    };
    let content = html! {
        a.skip href="#main" { "Skip to the content" }
        div.shell {
            header.side {
                (brand())
                a.world href="/console?all=1" title="Choose another world" {
                    small { "World" } bdi { (request.world.id) }
                }
                nav aria-label="Pages" {
                    @for (page, name, icon) in entries {
                        a href=(url(page))
                            aria-current=[(*page == section).then_some("page")] {
                            svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(icon) {} }
                            (name)
                        }
                    }
                }
            }
            div.top {
                form role="search" action=(request.url("/players")) {
                    input #search type="search" name="q" required aria-keyshortcuts="/"
                        aria-label="Find a player or an action"
                            placeholder="Find a player or an action"
                        value=[request.params.get("q")];
                }
                span.viewer { bdi { (request.key.name) } " · " (request.key.role) }
                button #theme.quiet type="button" aria-label="Switch between light and dark"
                    title="Light or dark" {
                    svg.icon viewBox="0 0 24 24" aria-hidden="true" {
                        path d="M20 14A8.5 8.5 0 1 1 10 4a7 7 0 0 0 10 10" {}
                    }
                }
                (sign_out())
            }
            main #main tabindex="-1" {
                h1 { bdi { (title) } }
                p.lead { (lead) }
                (body)
                footer { "Times are in " (request.world.zone) "." }
            }
        }
    };
    document(&format!("{title} · {}", request.world.id), content)
}
