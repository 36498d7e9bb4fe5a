//! The keys, and their history.

use maud::{Markup, html};
use tollgate_control::{
    key_history::{KeyChangeKind, KeyHistory},
    keys::Issued,
};
use tollgate_events::{Id, Role};
use tollgate_protocol::key::Key;

use crate::{
    format::count,
    layout::KEYS_PATH,
    params::Params,
    widgets::{Column::*, badge, coins, empty_state, table},
};

pub(super) fn keys(keys: &[Issued]) -> Markup {
    let rows = keys.iter().map(|Issued { key, .. }| {
        [
            html! {
                a href={ (KEYS_PATH) "?key=" (key.name) "#key-history" } { bdi { (key.name) } }
                @if key.nats { " " (badge("", "NATS")) }
                small.under { (key.role) }
            },
            html! {
                @if key.all_worlds { "All" } @else { (listed(&key.worlds)) }
                @if let Some(prefix) = &key.create_prefix { " " bdi { (prefix) "…" } }
            },
            rights(key),
            html! { @if let Some(rate) = key.rate_limit() { (count(rate.into())) } @else { "No limit" } },
            html! {
                @if key.name.as_str() != Key::ROOT {
                    a.csv href={ (KEYS_PATH) "/revoke?key=" (key.name) } aria-label={ "Revoke " (key.name) } { "Revoke" }
                }
            },
        ]
    });
    let columns = [
        Text("Key"),
        Text("Worlds"),
        Text("May give in a day"),
        ExtraNumber("Rate"),
        Number(""),
    ];
    table(columns, rows, html! {})
}

fn rights(key: &Key) -> Markup {
    let reasons =
        |grants: &[Id]| html! { @if !grants.is_empty() { " " small { "for " (listed(grants)) } } };
    html! {
        @if let Some(cap) = key.daily_cap { div { (coins(cap.amount(), "")) (reasons(&key.grants)) } }
        @for (currency, allowance) in &key.currencies {
            div { (coins(allowance.daily_cap.amount(), currency)) (reasons(&allowance.grants)) }
        }
        @if key.daily_cap.is_none() && key.currencies.is_empty() {
            @if key.role == Role::Admin { "Anything" } @else { span.muted { "Nothing" } }
        }
    }
}

fn listed(ids: &[Id]) -> Markup {
    html! { @for (nth, id) in ids.iter().enumerate() { @if nth > 0 { ", " } bdi { (id) } } }
}

pub(super) fn history(history: &KeyHistory, params: &Params) -> Markup {
    let rows = history.changes.iter().map(|change| {
        let tone = if change.change == KeyChangeKind::Issued {
            "good"
        } else {
            "bad"
        };
        let at = change.at.map(|at| at.to_string());
        [
            html! { bdi { (change.key) } small.under { (change.role) } },
            badge(tone, change.change.as_str()),
            match (&change.by, &at) {
                (Some(by), _) => html! { bdi { (by) } },
                (None, Some(_)) => html! { span.muted { "A gateway's start" } },
                (None, None) => html! { span.muted { "Not recorded" } },
            },
            html! { @if let Some(at) = &at { time { (at[..10]) } small.under { (at[11..19]) } } },
        ]
    });
    let when_empty = empty_state("No changes", "No key has had this name.");
    html! {
        (table([Text("Key"), Text("Change"), Text("By"), Text("When, in UTC")], rows, when_empty))
        div.pager {
            span {}
            @if params.get("key").or(params.get("before")).is_some() {
                a.button href={ (KEYS_PATH) "#key-history" } { "Newest of all keys" }
            }
            @if let Some(next) = history.next {
                a.button href={ (params.with(&[("before", &next.to_string())])) "#key-history" } rel="next" { "Older" }
            }
        }
    }
}
