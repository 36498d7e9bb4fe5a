//! A player's items, what they have in escrow, and their groups and charges.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Amount, input::Lot};

use crate::{
    error::PageError,
    format::{LocalTime, count, exact, humanize},
    lists::{self, Listing},
    request::PageRequest,
    widgets::{Column::*, account_link, cell, coins, event_link, goods, item_link, lots},
};

#[derive(Deserialize)]
struct Stack {
    item: String,
    held: u64,
    escrow: u64,
    owed: u64,
}

#[derive(Deserialize)]
struct Order {
    id: String,
    side: String,
    item: String,
    count: Amount,
    filled: u64,
    price: Amount,
    currency: String,
    until: Option<LocalTime>,
}

/// A hold, or an offer, which has the last two.
#[derive(Deserialize)]
struct Promise {
    id: String,
    label: String,
    give: Vec<Lot>,
    until: LocalTime,
    between: Option<[String; 2]>,
    want: Option<Vec<Lot>>,
}

#[derive(Deserialize)]
struct Delivery {
    id: String,
    item: String,
    count: Amount,
    opened_at: LocalTime,
}

#[derive(Deserialize)]
struct Membership {
    group_id: String,
    role: String,
}

/// Only the cards that have something to show.
pub(super) async fn cards(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    Ok(html! {
        div.cards {
            (stacks(request, player).await?)
            (lists::instances(request, "player = $2", player).await?)
            (orders(request, player).await?)
            (lists::trades(request, "(buyer = $2 OR seller = $2)", &[player]).await?)
            (promises(request, player).await?)
            (lists::auctions(request, "id IN (SELECT id FROM deals WHERE (player, world) = ($2, $1))", &[player]).await?)
            (deliveries(request, player).await?)
            (groups(request, player).await?)
            (lists::charges(request, "player", player).await?)
        }
    })
}

async fn stacks(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    let sql = include_str!("../sql/inventory.sql");
    let stacks = Listing::<Stack>::read(request, "inventory", sql, &[player]).await?;
    let columns = [Text("Item"), Number("Held"), Number("In escrow")];
    Ok(stacks.card("Inventory", "", columns, |stack| {
        [
            html! {
                (item_link(request, &stack.item))
                @if stack.owed > 0 { small.under.loss { "owes " (count(stack.owed)) } }
            },
            count(stack.held),
            count(stack.escrow),
        ]
    }))
}

async fn orders(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    let sql = "SELECT id, side, item, count, filled, price, currency, until FROM tollgate.orders
        WHERE (world, player, status) = ($1, $2, 'open') ORDER BY position DESC";
    let orders = Listing::<Order>::read(request, "orders", sql, &[player]).await?;
    let columns = [Text("Order"), Number("Filled"), Number("Price")];
    Ok(orders.card("Open orders", "", columns, |order| {
        [
            html! {
                (event_link(request, &order.id, &humanize(&order.side))) " "
                (goods(request, order.count, &order.item, None))
                @if let Some(until) = &order.until { small.under { "until " (until) } }
            },
            count(order.filled),
            coins(order.price, &order.currency),
        ]
    }))
}

async fn promises(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    let sql = "SELECT id, reason AS label, lots AS give, until, NULL AS between, NULL AS want
        FROM tollgate.holds WHERE (world, player) = ($1, $2)
        UNION ALL
        SELECT id, 'Offer', give, until, ARRAY[maker, taker], want
        FROM tollgate.offers WHERE world = $1 AND (maker = $2 OR taker = $2)
        ORDER BY until, id";
    let promises = Listing::<Promise>::read(request, "holds", sql, &[player]).await?;
    let columns = [Text("Reason"), Text("Terms")];
    Ok(promises.card("Holds and offers", "", columns, |promise| {
        [
            html! {
                (event_link(request, &promise.id, &promise.label))
                @if let Some([maker, taker]) = &promise.between {
                    " from " (account_link(request, "player", maker))
                    " to " (account_link(request, "player", taker))
                }
                small.under { "until " (promise.until) }
            },
            html! {
                (lots(request, &promise.give))
                @if let Some(want) = &promise.want { " for " (lots(request, want)) }
            },
        ]
    }))
}

async fn deliveries(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    let sql = "SELECT id, item, count, opened_at FROM tollgate.deliveries
        WHERE (world, player) = ($1, $2) ORDER BY position";
    let waiting = Listing::<Delivery>::read(request, "deliveries", sql, &[player]).await?;
    let note = "The game has not yet confirmed that it handed these over.";
    let columns = [Text("Item"), Text("Since"), Number("Count")];
    Ok(waiting.card("Waiting deliveries", note, columns, |row| {
        [
            html! { (item_link(request, &row.item)) small.under { code { bdi { (row.id) } } } },
            cell(&row.opened_at),
            exact(row.count),
        ]
    }))
}

async fn groups(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    let sql = "SELECT group_id, role FROM tollgate.group_members
        WHERE (world, player) = ($1, $2) ORDER BY group_id";
    let groups = Listing::<Membership>::read(request, "groups", sql, &[player]).await?;
    Ok(
        groups.card("Groups", "", [Text("Group"), Text("Role")], |row| {
            [
                html! { a href=(request.url_of("groups", &row.group_id)) { bdi { (row.group_id) } } },
                html! { bdi { (row.role) } },
            ]
        }),
    )
}
