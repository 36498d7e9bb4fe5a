//! What stands around every page.

use axum::response::Html;
use maud::{DOCTYPE, Markup, html};

use crate::{assets, request::PageRequest};

pub(crate) struct Page {
    /// The address of its entry in the menu.
    pub section: &'static str,
    pub title: String,
    /// A line under the title.
    pub lead: Markup,
    pub body: Markup,
}

/// Each entry's address, name, and icon as a path on a 24 by 24 grid.
const MENU: [(&str, &str, &str); 9] = [
    ("", "Economy", "M4 4v16h16M8 15l4-5 3 3 5-7"),
    (
        "/players",
        "Players",
        "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20c1-6 13-6 14 0",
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
];

/// A page of a world.
pub(crate) fn world_page(
    request: &PageRequest,
    Page {
        section,
        title,
        lead,
        body,
    }: Page,
) -> Html<String> {
    let entries = MENU
        .iter()
        .filter(|(page, ..)| *page != "/whatif" || request.may_run_what_ifs());
    let content = html! {
        a.skip href="#main" { "Skip to the content" }
        div.shell {
            header.side {
                (brand())
                a.world href="/console?all=1" title="Choose another world" { small { "World" } bdi { (request.world.id) } }
                nav aria-label="Pages" {
                    @for (page, name, icon) in entries {
                        a href=(request.url(page)) aria-current=[(*page == section).then_some("page")] {
                            svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(icon) {} }
                            (name)
                        }
                    }
                }
            }
            div.top {
                form role="search" action=(request.url("/players")) {
                    input #search type="search" name="q" required aria-keyshortcuts="/"
                        aria-label="Find a player or an action" placeholder="Find a player or an action"
                        value=[request.params.get("q")];
                }
                span.viewer { (request.key.name) " · " (request.key.role) }
                button #theme.quiet type="button" aria-label="Switch between light and dark" title="Light or dark" {
                    svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d="M20 14A8.5 8.5 0 1 1 10 4a7 7 0 0 0 10 10" {} }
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

/// A page outside any world.
pub(crate) fn plain_page(title: &str, body: Markup) -> Html<String> {
    document(
        title,
        html! { main.plain { (brand()) div.card { (body) } } },
    )
}

pub(crate) fn sign_out() -> Markup {
    html! { form method="post" action="/console/-/sign-out" { button #sign-out.quiet { "Sign out" } } }
}

fn brand() -> Markup {
    html! { a.brand href="/console" { img src=(assets::url("icon.svg")) alt="" width="26" height="26"; "Tollgate" } }
}

fn document(title: &str, content: Markup) -> Html<String> {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Tollgate" }
                link rel="icon" href=(assets::url("icon.svg"));
                link rel="stylesheet" href=(assets::url("console.css"));
                // Not deferred, so that a chosen theme is set before the first paint.
                script src=(assets::url("console.js")) {}
            }
            body { (content) }
        }
    };
    Html(document.into_string())
}
