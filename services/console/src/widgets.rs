//! The pieces that pages are made of.

use maud::{Markup, Render, html};
use serde::Deserialize;
use serde_json::Value;

use crate::{error::PageError, params::Params, request::PageRequest};

pub(crate) const ROWS_PER_PAGE: usize = 25;

/// A player in a list.
#[derive(Deserialize)]
pub(crate) struct PlayerRef {
    pub player: String,
    pub name: Option<String>,
    pub sim: Option<bool>,
}

impl PlayerRef {
    pub(crate) fn label(&self) -> &str {
        self.name
            .as_deref()
            .filter(|name| !name.trim().is_empty())
            .unwrap_or(&self.player)
    }

    pub(crate) fn link(&self, request: &PageRequest) -> Markup {
        html! {
            a.who href=(request.url_of("players", &self.player)) title=(self.player) { bdi { (self.label()) } }
            @if self.sim == Some(true) { " " (badge("", "sim")) }
        }
    }
}

pub(crate) fn card(title: &str, body: Markup) -> Markup {
    card_with(title, "", html! {}, body)
}

/// With a note under the title, and a link or a button beside it.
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

/// `share` is from 0 to 1. The figure must stand beside it in words.
pub(crate) fn meter(tone: &str, share: f64) -> Markup {
    html! {
        svg class={ "meter " (tone) } aria-hidden="true" {
            rect.track width="100%" height="100%" rx="3" {}
            rect width=(format!("{:.1}%", share * 100.0)) height="100%" rx="3" {}
        }
    }
}

pub(crate) enum Column<'a> {
    Text(&'a str),
    Number(&'a str),
    /// Left out on a phone.
    ExtraText(&'a str),
    ExtraNumber(&'a str),
}

/// Or `otherwise`, when there are no rows.
pub(crate) fn table<const N: usize>(
    columns: [Column; N],
    rows: impl IntoIterator<Item = [Markup; N]>,
    when_empty: Markup,
) -> Markup {
    let columns = columns.map(|column| match column {
        Column::Text(heading) => (heading, None),
        Column::Number(heading) => (heading, Some("number")),
        Column::ExtraText(heading) => (heading, Some("extra")),
        Column::ExtraNumber(heading) => (heading, Some("extra number")),
    });
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() {
        return when_empty;
    }
    html! {
        div.scroll {
            table {
                thead { tr { @for (heading, class) in columns { th scope="col" class=[class] { (heading) } } } }
                tbody {
                    @for row in rows { tr { @for (cell, (_, class)) in row.iter().zip(columns) { td class=[class] { (cell) } } } }
                }
            }
        }
    }
}

pub(crate) fn cell(content: impl Render) -> Markup {
    content.render()
}

/// A labelled list in a form. Each option is a value and what is shown for it.
pub(crate) fn select_field<V: AsRef<str>>(
    label: &str,
    name: &str,
    chosen: &str,
    options: impl IntoIterator<Item = (V, impl Render)>,
) -> Markup {
    html! {
        label {
            span { (label) }
            select name=(name) {
                @for (value, shown) in options { option value=(value.as_ref()) selected[value.as_ref() == chosen] { (shown) } }
            }
        }
    }
}

pub(crate) fn sims_filter(params: &Params) -> Markup {
    select_field(
        "Sims",
        "sims",
        params.get("sims").unwrap_or("with"),
        [("with", "Included"), ("without", "Left out")],
    )
}

/// One page of a long list. Its query asks for `limit` rows, one more than are shown, to learn if there are more.
pub(crate) struct Pagination {
    name: &'static str,
    page: u32,
    pub limit: i64,
    pub offset: i64,
}

impl Pagination {
    /// `name` is the parameter that holds the page's number.
    pub(crate) fn of(params: &Params, name: &'static str, rows: usize) -> Result<Self, PageError> {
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
                    @if self.page > 1 { a.button href=(to(self.page - 1)) rel="prev" { "Previous" } }
                    @if has_more { a.button href=(to(self.page.saturating_add(1))) rel="next" { "Next" } }
                }
            }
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
        text.char_indices()
            .nth(MAX_CHARACTERS)
            .map_or(text.clone(), |(end, _)| format!("{}…", &text[..end]))
    };
    html! {
        span.fields {
            @for (name, value) in data.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
                span { small { (name) } " " bdi { (brief(value)) } } " "
            }
        }
    }
}
