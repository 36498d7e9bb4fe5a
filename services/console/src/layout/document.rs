//! The HTML document, and the parts that every page has.

use axum::response::Html;
use maud::{DOCTYPE, Markup, html};

use super::direction::without_controls;
use crate::assets;

pub(crate) const KEYS_PATH: &str = "/console/-/keys";

/// A page outside any world.
pub(crate) fn plain_page(title: &str, body: Markup) -> Html<String> {
    document(
        title,
        html! { main.plain { (brand()) div.card { (body) } } },
    )
}

/// A page outside any world, with room for tables.
pub(crate) fn wide_page(title: &str, lead: &str, body: Markup) -> Html<String> {
    let content = html! {
        main.wide {
            header { (brand()) a.button.quiet href="/console" { "Worlds" } (sign_out()) }
            h1 { (title) }
            p.lead { (lead) }
            (body)
        }
    };
    document(title, content)
}

pub(crate) fn sign_out() -> Markup {
    html! {
        form method="post" action="/console/-/sign-out" { button #sign-out.quiet { "Sign out" } }
    }
}

pub(super) fn brand() -> Markup {
    html! {
        a.brand href="/console" {
            img src=(assets::url("icon.svg")) alt="" width="26" height="26"; "Tollgate"
        }
    }
}

pub(super) fn document(title: &str, content: Markup) -> Html<String> {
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
    Html(without_controls(document.into_string()))
}
