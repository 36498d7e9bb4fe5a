//! One group: what it holds, its members and roles, its charges, and its latest moves.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Amount, Map, diagnose::quote};

use crate::{
    error::PageError,
    format::{LocalTime, count, exact, signed},
    layout::{Page, render},
    lists::{self, Listing, player_json},
    queries::PlayerRef,
    request::{PageRequest, PageResult},
    widgets::{Column::*, account_link, badge, coins, event_link, item_link, tile},
};

#[derive(Deserialize)]
struct Group {
    /// These two are `None` once it is disbanded.
    founder: Option<PlayerRef>,
    founded_at: Option<LocalTime>,
    members: u64,
    balances: Map<String, Amount>,
}

#[derive(Deserialize)]
struct Member {
    player: PlayerRef,
    role: String,
}

#[derive(Deserialize)]
struct Role {
    role: String,
    manages: bool,
    daily_limit: Map<String, Amount>,
    daily_items: u64,
}

#[derive(Deserialize)]
struct Stack {
    item: String,
    count: u64,
}

#[derive(Deserialize)]
struct Entry {
    at: LocalTime,
    cause: String,
    reason: String,
    asset: String,
    amount: Amount,
    kind: String,
    owner: String,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let id = request.path_id("group")?;
    // Events still link to one that was disbanded.
    let sql = format!(
        "SELECT {} AS founder, founded_at, coalesce(members, 0) AS members,
            (SELECT coalesce(json_object_agg(currency, balance ORDER BY currency), '{{}}') FROM tollgate.balances
             WHERE (world, kind, owner) = ($1, 'group', $2)) AS balances
         FROM (SELECT) AS one LEFT JOIN tollgate.groups ON (world, group_id) = ($1, $2)
         WHERE group_id IS NOT NULL OR EXISTS (SELECT FROM balances WHERE (world, kind, owner) = ($1, 'group', $2))
            OR EXISTS (SELECT FROM inventories WHERE (world, kind, owner) = ($1, 'group', $2))",
        player_json("founder")
    );
    let group = request
        .db
        .row(&sql, &[&request.world.id.as_str(), &id.as_str()])
        .await?;
    let group: Group = group
        .ok_or_else(|| PageError::not_found(format!("this world has no group {}", quote(&id))))?;
    let body = html! {
        dl.tiles {
            @for (currency, balance) in &group.balances {
                (tile(&format!("balance-{currency}"), "Balance", exact(*balance), currency))
            }
            (tile("member-count", "Members", count(group.members), ""))
        }
        div.cards {
            (members(&request, &id).await?)
            (roles(&request, &id).await?)
            (stacks(&request, &id).await?)
            (lists::instances(&request, "(kind, owner) = ('group', $2)", &id).await?)
            (lists::charges(&request, "group", &id).await?)
            (entries(&request, &id).await?)
        }
    };
    let lead = match group.founder.zip(group.founded_at) {
        Some((founder, at)) => html! { "Founded by " (founder.link(&request)) " at " (at) },
        None => badge("warn", "disbanded"),
    };
    render(
        request,
        Page {
            section: "/groups",
            title: id.to_string(),
            lead,
            body,
        },
    )
}

async fn members(request: &PageRequest, group: &str) -> Result<Markup, PageError> {
    let sql = format!(
        "SELECT {} AS player, role FROM tollgate.group_members AS member WHERE (world, group_id) = ($1, $2)
         ORDER BY role <> 'owner', role = 'member', role, member.player",
        player_json("member.player")
    );
    let members = Listing::<Member>::read(request, "members", &sql, &[group]).await?;
    let columns = [Text("Player"), Text("Role")];
    Ok(members.card("Members", "", columns, |member| {
        [member.player.link(request), html! { bdi { (member.role) } }]
    }))
}

async fn roles(request: &PageRequest, group: &str) -> Result<Markup, PageError> {
    let sql = "SELECT * FROM tollgate.group_roles WHERE (world, group_id) = ($1, $2) ORDER BY role";
    let roles = Listing::<Role>::read(request, "roles", sql, &[group]).await?;
    let note = "What one member may withdraw in a day.";
    let columns = [Text("Role"), Number("Money"), Number("Items")];
    Ok(roles.card("Roles", note, columns, |role| {
        [
            html! { bdi { (role.role) } @if role.manages { " " (badge("", "manages")) } },
            html! {
                @for (currency, limit) in &role.daily_limit { span.under { (coins(*limit, currency)) } }
            },
            count(role.daily_items),
        ]
    }))
}

async fn stacks(request: &PageRequest, group: &str) -> Result<Markup, PageError> {
    let sql = "SELECT item, count FROM tollgate.inventories
        WHERE (world, kind, owner) = ($1, 'group', $2) ORDER BY item";
    let stacks = Listing::<Stack>::read(request, "inventory", sql, &[group]).await?;
    let columns = [Text("Item"), Number("Held")];
    Ok(stacks.card("Inventory", "", columns, |stack| {
        [item_link(request, &stack.item), count(stack.count)]
    }))
}

async fn entries(request: &PageRequest, group: &str) -> Result<Markup, PageError> {
    let sql = include_str!("sql/group_entries.sql");
    let entries = Listing::<Entry>::read(request, "statement", sql, &[group]).await?;
    let columns = [Text("Reason"), Text("With"), Number("Amount")];
    Ok(entries.card("Statement", "", columns, |entry| {
        [
            html! { (event_link(request, &entry.cause, &entry.reason)) small.under { (entry.at) } },
            account_link(request, &entry.kind, &entry.owner),
            html! { (signed(entry.amount, exact)) " " bdi { (entry.asset) } },
        ]
    }))
}
