//! The rule book: every value with its authority, and how two versions differ.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::Value;
use tollgate_engine::book::{Authority, Book, BookValue, as_toml};
use tollgate_events::Map;

use crate::{
    error::PageError,
    format::{LocalTime, count, humanize},
    layout::{Page, render},
    request::{PageRequest, PageResult},
    widgets::{
        Column::*, Pagination, badge, card, card_with, cell, empty_state, select_field, table,
    },
};

const VERSIONS_PER_PAGE: usize = 5;

#[derive(Deserialize)]
struct Version {
    version: u32,
    published_at: LocalTime,
    note: Option<String>,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let params = &request.params;
    let version = params
        .number("version")?
        .unwrap_or(request.world.rules_version);
    let search = params.get("key").unwrap_or_default().trim();
    let authority = params.get("authority").unwrap_or_default();
    let mut sections = Map::<String, Vec<BookValue>>::default();
    for entry in request.book(version).await?.entries() {
        let is_wanted = ["", entry.authority.as_str()].contains(&authority)
            || (authority == "overlaid" && entry.overlaid);
        if is_wanted && entry.key.to_lowercase().contains(&search.to_lowercase()) {
            sections
                .entry(entry.key.split('.').next().unwrap_or_default().into())
                .or_default()
                .push(entry);
        }
    }
    let open = params
        .get("table")
        .and_then(|name| sections.get_index_of(name))
        .unwrap_or_default();
    let mut entries: Vec<_> = sections
        .get_index(open)
        .into_iter()
        .flat_map(|(_, entries)| entries)
        .collect();
    let pagination = Pagination::of(params, "values", 100)?;
    entries = entries
        .into_iter()
        .skip(pagination.offset as usize)
        .take(pagination.limit as usize)
        .collect();
    let pager = pagination.trim_and_link(params, &mut entries);
    let rows = entries
        .iter()
        .map(|entry| [key(&entry.key), value(&entry.value), authority_badge(entry)]);
    let authorities = Authority::ALL
        .iter()
        .map(|authority| (authority.as_str(), humanize(authority.as_str())));
    let authorities = [("", "Any".into()), ("overlaid", "Set by an overlay".into())]
        .into_iter()
        .chain(authorities);
    let values = html! {
        form.filters action="#values" {
            (version_field(&request, "Version", "version", version, 1))
            (select_field("Authority", "authority", authority, authorities))
            label {
                span { "Key holds" }
                input type="search" name="key" value=(search) placeholder="tax";
            }
            button { "Apply" }
        }
        nav.tabs aria-label="Tables" {
            @for (index, (name, entries)) in sections.iter().enumerate() {
                a href={ (params.with(&[("table", name), ("values", "")])) "#values" }
                    aria-current=[(index == open).then_some("true")] {
                    (humanize(name)) " " small { (count(entries.len() as u64)) }
                }
            }
        }
        (table(
            [Text("Key"), Text("Value"), Number("Authority")],
            rows,
            empty_state("No value matches", "Try a shorter key, or any authority."),
        ))
        (pager)
    };
    let note = "A house value is only Tollgate's choice, by default or in a template. One of your \
        own is official, as it is your design.";
    let body = html! {
        (history(&request).await?)
        div #values.book { (card_with(&format!("Version {version}"), note, html! {}, values)) }
    };
    let lead = html! { "Every value that decides pay, and who vouches for it." };
    render(
        request,
        Page {
            section: "/rules",
            title: "Rule book".into(),
            lead,
            body,
        },
    )
}

/// Version 0 stands for the default book.
pub(crate) async fn changes(request: PageRequest) -> PageResult {
    let to: u32 = request
        .params
        .number("to")?
        .unwrap_or(request.world.rules_version);
    let from = request
        .params
        .number("from")?
        .unwrap_or(to.saturating_sub(1));
    let book = async |version| {
        if version == 0 {
            Ok(Book::default())
        } else {
            request.book(version).await
        }
    };
    let changes = book(from).await?.changes_to(&book(to).await?);
    let rows = changes.iter().map(|change| {
        let before = html! {
            @if let Some(from) = &change.from {
                del { (value(from)) }
            } @else {
                (badge("good", "added"))
            }
        };
        let after = html! {
            @if let Some(to) = &change.to {
                ins { (value(to)) }
            } @else {
                (badge("bad", "removed"))
            }
        };
        [key(&change.key), before, after]
    });
    let before = version_name(from);
    let after = version_name(to);
    let list = table(
        [Text("Key"), Text(&before), Text(&after)],
        rows,
        empty_state("No difference", "These two books have the same values."),
    );
    let body = html! {
        form.filters {
            (version_field(&request, "From", "from", from, 0))
            (version_field(&request, "To", "to", to, 0))
            button { "Compare" }
        }
        div #changes.book { (card("Differences", list)) }
        (history(&request).await?)
    };
    let lead = html! { "From " (before.to_lowercase()) " to " (after.to_lowercase()) "." };
    render(
        request,
        Page {
            section: "/rules",
            title: "Rule changes".into(),
            lead,
            body,
        },
    )
}

async fn history(request: &PageRequest) -> Result<Markup, PageError> {
    let pagination = Pagination::of(&request.params, "versions", VERSIONS_PER_PAGE)?;
    let sql = "SELECT version, published_at, note FROM rule_books WHERE world = $1
        ORDER BY version DESC LIMIT $2 OFFSET $3";
    let mut versions: Vec<Version> = request
        .db
        .rows(
            sql,
            &[
                &request.world.id.as_str(),
                &pagination.limit,
                &pagination.offset,
            ],
        )
        .await?;
    let pager = pagination.trim_and_link(&request.params, &mut versions);
    let rows = versions.iter().map(|Version { version, published_at, note }| {
        [
            html! {
                a href=(request.url(&format!("/rules?version={version}"))) {
                    (version_name(*version))
                }
                @if *version == request.world.rules_version { " " (badge("good", "in force")) }
            },
            cell(published_at),
            html! {
                @if let Some(note) = note {
                    bdi { (note) }
                } @else if *version == 1 {
                    span.muted { "The world's first book" }
                }
            },
            html! { a href=(request.url(&format!("/rules/changes?to={version}"))) { "Changes" } },
        ]
    });
    let list = table(
        [
            Text("Version"),
            ExtraText("Published"),
            Text("Note"),
            Number("Compare"),
        ],
        rows,
        html! {},
    );
    Ok(html! { div #versions { (card("Versions", html! { (list) (pager) })) } })
}

fn version_name(version: u32) -> String {
    if version == 0 {
        "The default book".into()
    } else {
        format!("Version {version}")
    }
}

fn version_field(
    request: &PageRequest,
    label: &str,
    name: &str,
    chosen: u32,
    oldest: u32,
) -> Markup {
    let versions = (oldest..=request.world.rules_version)
        .rev()
        .map(|version| (version.to_string(), version_name(version)));
    select_field(label, name, &chosen.to_string(), versions)
}

/// Shows a rule's key, and lets a line break after each dot.
fn key(key: &str) -> Markup {
    html! { code { @for part in key.split_inclusive('.') { (part) wbr; } } }
}

fn value(value: &Value) -> Markup {
    html! { code { bdi { (as_toml(value)) } } }
}

fn authority_badge(entry: &BookValue) -> Markup {
    let tone = match entry.authority {
        Authority::Official if entry.overlaid => "accent",
        Authority::Official | Authority::CommunityVerified => "good",
        Authority::Observed | Authority::Derived | Authority::Partial => "warn",
        Authority::Unknown | Authority::House => "",
    };
    html! {
        (badge(tone, humanize(entry.authority.as_str())))
        @if let Some(basis) = entry.basis { small.under { (basis) } }
    }
}
