//! One unique item: its properties, and everyone who has owned it.

use maud::html;
use serde::Deserialize;
use tollgate_events::diagnose::quote;

use crate::{
    error::PageError,
    format::LocalTime,
    layout::{Page, render},
    lists::{self, Listing},
    request::{PageRequest, PageResult},
    widgets::{Column::*, account_link, badge, card, cell, event_link, item_link},
};

#[derive(Deserialize)]
struct Instance {
    item: String,
    kind: String,
    owner: String,
    properties: String,
}

#[derive(Deserialize)]
struct Owner {
    kind: String,
    owner: String,
    at: LocalTime,
    cause: String,
    reason: String,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let id = request.path_id("instance")?;
    let sql = "SELECT item, kind, owner, jsonb_pretty(properties) AS properties FROM instances
        WHERE (world, instance) = ($1, $2)";
    let instance = request
        .db
        .row(sql, &[&request.world.id.as_str(), &id.as_str()])
        .await?;
    let instance: Instance = instance.ok_or_else(|| {
        PageError::not_found(format!("this world has no instance {}", quote(&id)))
    })?;
    let sql = "SELECT kind, owner, at, cause, reason FROM tollgate.instance_owners
        WHERE (world, instance) = ($1, $2) ORDER BY position DESC, leg DESC";
    let owners = Listing::<Owner>::read(&request, "owners", sql, &[&id]).await?;
    let columns = [Text("Owner"), Text("How"), Text("Since")];
    let owners = owners.card("Owners", "The latest first.", columns, |row| {
        [
            account_link(&request, &row.kind, &row.owner),
            event_link(&request, &row.cause, &row.reason),
            cell(&row.at),
        ]
    });
    let body = html! {
        div.cards {
            (owners)
            (card("Properties", html! { pre #properties { (instance.properties) } }))
            (lists::auctions(&request, "(item, instance) = ($2, $3)", &[&instance.item, &id]).await?)
            (lists::trades(&request, "(item, instance) = ($2, $3)", &[&instance.item, &id]).await?)
        }
    };
    let lead = html! {
        "One " (item_link(&request, &instance.item))
        @if instance.kind == "system" {
            " " (badge("warn", "gone"))
        } @else {
            " · held by " (account_link(&request, &instance.kind, &instance.owner))
        }
    };
    render(
        request,
        Page {
            section: "/market",
            title: id.to_string(),
            lead,
            body,
        },
    )
}
