//! Every item, with how much of it there is and what it trades at.

use maud::html;
use serde::Deserialize;
use tollgate_events::Amount;

use crate::{
    charts::period::{self, Period},
    format::{count, exact},
    layout::{Page, render},
    lists,
    request::{PageRequest, PageResult},
    widgets::{
        Column::*, Currencies, Pagination, ROWS_PER_PAGE, card_with, empty_state, item_link, table,
    },
};

#[derive(Deserialize)]
struct Item {
    item: String,
    name: Option<String>,
    supply: u64,
    best_buy: Option<Amount>,
    best_sell: Option<Amount>,
    last_price: Option<Amount>,
    volume: u64,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let currencies = Currencies::read(&request).await?;
    let period = Period::chosen(&request).await?;
    let pagination = Pagination::of(&request.params, "items", ROWS_PER_PAGE)?;
    let mut items: Vec<Item> = request
        .db
        .rows(
            include_str!("sql/market.sql"),
            &[
                &request.world.id.as_str(),
                &currencies.chosen,
                &period.start(),
                &period.end(),
                &pagination.limit,
                &pagination.offset,
            ],
        )
        .await?;
    let pager = pagination.trim_and_link(&request.params, &mut items);
    let price = |price: Option<Amount>| price.map(exact).unwrap_or_default();
    let rows = items.iter().map(|item| {
        [
            html! {
                (item_link(&request, &item.item))
                @if let Some(name) = &item.name { small.under { bdi { (name) } } }
            },
            count(item.supply),
            price(item.best_buy),
            price(item.best_sell),
            price(item.last_price),
            count(item.volume),
        ]
    });
    let columns = [
        Text("Item"),
        Number("Held"),
        ExtraNumber("Best buy"),
        ExtraNumber("Best sell"),
        Number("Last price"),
        Number("Traded"),
    ];
    let when_empty = empty_state(
        "No items",
        html! { "The rule book lists them under " code { "[items]" } "." },
    );
    let note = format!(
        "Prices are in {}. Traded is the count that changed hands in the period.",
        currencies.chosen
    );
    let list = html! { (table(columns, rows, when_empty)) (pager) };
    let body = html! {
        form.filters {
            (period::filter_fields(&request.params))
            (currencies.field())
            button { "Apply" }
        }
        div #items { (card_with("Items", &note, html! {}, list)) }
        (lists::auctions(&request, "true", &[]).await?)
    };
    render(
        request,
        Page {
            section: "/market",
            title: "Market".into(),
            lead: html! { "What there is of each item, and what it trades at." },
            body,
        },
    )
}
