//! Cards, and the small displays that go in them.

use maud::{Markup, Render, html};
use serde_json::Value;

pub(crate) fn card(title: &str, body: Markup) -> Markup {
    card_with(title, "", html! {}, body)
}

/// A card with a note under the title, and a link or a button beside it.
pub(crate) fn card_with(title: &str, note: &str, tool: Markup, body: Markup) -> Markup {
    html! {
        section.card {
            header { div { h2 { (title) } @if !note.is_empty() { p { (note) } } } (tool) }
            (body)
        }
    }
}

/// One headline figure. It belongs in a `dl.tiles`.
pub(crate) fn tile(id: &str, label: &str, value: impl Render, note: impl Render) -> Markup {
    html! { div.tile { dt { (label) } dd.value id=(id) { (value) } dd.note { (note) } } }
}

/// `tone` is `good`, `warn`, `bad`, `accent` or nothing.
pub(crate) fn badge(tone: &str, text: impl Render) -> Markup {
    html! { span class={ "badge " (tone) } { (text) } }
}

pub(crate) fn empty_state(what: &str, advice: impl Render) -> Markup {
    html! { div.empty { strong { (what) } p { (advice) } } }
}

/// A bar that is filled to `share`, from 0 to 1. Screen readers skip it, so the figure must stand
/// beside it as text.
pub(crate) fn meter(tone: &str, share: f64) -> Markup {
    html! {
        svg class={ "meter " (tone) } aria-hidden="true" {
            rect.track width="100%" height="100%" rx="3" {}
            rect width=(format!("{:.1}%", share * 100.0)) height="100%" rx="3" {}
        }
    }
}

/// An event's data on one line.
pub(crate) fn event_fields(data: &Value) -> Markup {
    const MAX_CHARACTERS: usize = 160;
    let brief = |value: &Value| {
        let text = match (
            value.as_str(),
            value["owner"].as_str().zip(value["kind"].as_str()),
        ) {
            (Some(text), _) => text.to_owned(),
            (_, Some(("", kind))) => kind.to_owned(),
            (_, Some((owner, _))) => owner.to_owned(),
            _ => value.to_string(),
        };
        match text.char_indices().nth(MAX_CHARACTERS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    };
    html! {
        span.fields {
            @for (name, value) in data.as_object().into_iter().flatten().filter(
                |(_, value)| !value.is_null()
            ) {
                span { small { (name) } " " bdi { (brief(value)) } } " "
            }
        }
    }
}
