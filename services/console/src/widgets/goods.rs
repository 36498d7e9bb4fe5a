//! How items, instances and accounts are named and linked.

use maud::{Markup, html};
use tollgate_events::{Amount, Id, input::Lot};

use crate::{format::exact, request::PageRequest};

pub(crate) fn item_link(request: &PageRequest, item: &str) -> Markup {
    html! { a href=(request.url_of("items", item)) { bdi { (item) } } }
}

pub(crate) fn instance_link(request: &PageRequest, instance: &str) -> Markup {
    html! { a href=(request.url_of("instances", instance)) { code { bdi { (instance) } } } }
}

/// To the page of the event that asked for an order, a hold or the like.
pub(crate) fn event_link(request: &PageRequest, id: &str, label: &str) -> Markup {
    html! { a href=(request.url_of("actions", id)) title=(id) { bdi { (label) } } }
}

pub(crate) fn account_link(request: &PageRequest, kind: &str, owner: &str) -> Markup {
    let link = |page| html! { a href=(request.url_of(page, owner)) { bdi { (owner) } } };
    match kind {
        "player" => link("players"),
        "escrow" => html! { (link("players")) " " small { "(escrow)" } },
        "group" => html! { (link("groups")) " " small { "(group)" } },
        _ => html! { code { bdi { (owner) } } },
    }
}

pub(crate) fn coins(amount: Amount, currency: &str) -> Markup {
    html! { (exact(amount)) " " bdi { (currency) } }
}

/// Such as "3 × iron", or "sword s1" for an instance.
pub(crate) fn goods(
    request: &PageRequest,
    count: Amount,
    item: &str,
    instance: Option<&Id>,
) -> Markup {
    html! {
        @if let Some(instance) = instance {
            (item_link(request, item)) " " (instance_link(request, instance))
        } @else {
            (exact(count)) " × " (item_link(request, item))
        }
    }
}

pub(crate) fn lots(request: &PageRequest, lots: &[Lot]) -> Markup {
    html! {
        @if lots.is_empty() { "nothing" }
        @for (nth, lot) in lots.iter().enumerate() {
            @if nth > 0 { ", " }
            @if let Some(item) = &lot.item {
                (goods(request, lot.amount, item, lot.instance.as_ref()))
            } @else {
                (coins(lot.amount, lot.currency.as_deref().unwrap_or_default()))
            }
        }
    }
}
