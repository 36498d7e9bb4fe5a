//! One item: its price history, its order book, its latest trades and who holds it.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::Value;
use tollgate_events::{Amount, diagnose::quote};

use crate::{
    charts::{
        Chart, Series, Shape,
        period::{self, Period},
    },
    error::PageError,
    format::{count, exact, share, whole},
    layout::{Page, render},
    lists::{self, Listing, player_json},
    queries::PlayerRef,
    request::{PageRequest, PageResult},
    widgets::{Column::*, Currencies, account_link, badge, card, empty_state, meter, table, tile},
};

/// On each side of the book.
const MAX_LEVELS: i64 = 12;

#[derive(Deserialize)]
struct Item {
    name: Option<String>,
    is_listed: bool,
    definition: Value,
    supply: u64,
    escrow: u64,
    last_price: Option<Amount>,
}

#[derive(Deserialize)]
struct Traded {
    bucket: usize,
    trades: u64,
    volume: u64,
    price: Amount,
}

/// The open orders at one price.
#[derive(Deserialize)]
struct Level {
    side: String,
    price: Amount,
    count: u64,
    orders: u64,
}

#[derive(Deserialize)]
struct Holder {
    owner: String,
    /// `None` for a group.
    player: Option<PlayerRef>,
    count: u64,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let id = request.path_id("item")?;
    let id = id.as_str();
    let db = &request.db;
    let world = request.world.id.as_str();
    let currencies = Currencies::read(&request).await?;
    let currency = currencies.chosen.as_str();
    let item = db
        .row(include_str!("sql/item.sql"), &[&world, &id, &currency])
        .await?;
    let item: Item =
        item.ok_or_else(|| PageError::not_found(format!("this world has no item {}", quote(id))))?;
    let period = Period::chosen(&request).await?;
    let traded: Vec<Traded> = db
        .rows(
            include_str!("sql/prices.sql"),
            &[&world, &id, &currency, &period.starts(), &period.end()],
        )
        .await?;
    let levels: Vec<Level> = db
        .rows(
            include_str!("sql/depth.sql"),
            &[&world, &id, &currency, &MAX_LEVELS],
        )
        .await?;
    let [buys, sells] = ["buy", "sell"]
        .map(|side| Vec::from_iter(levels.iter().filter(|level| level.side == side)));
    let in_period = || traded.iter().filter(|row| row.bucket > 0);
    let price = |id, label, price: Option<Amount>| {
        html! { @if let Some(price) = price { (tile(id, label, exact(price), currency)) } }
    };
    let is_unique = item.definition["unique"] == true;
    let body = html! {
        form.filters {
            // An id that cannot stand in a path must outlast the form.
            @if let Some(id) = request.params.get("id") { input type="hidden" name="id" value=(id); }
            (period::filter_fields(&request.params))
            (currencies.field())
            button { "Apply" }
        }
        dl.tiles {
            (tile("supply", "Held", count(item.supply), html! { (count(item.escrow)) " in escrow" }))
            (price("last-price", "Last price", item.last_price))
            (price("best-buy", "Best buy order", buys.first().map(|level| level.price)))
            (price("best-sell", "Best sell order", sells.first().map(|level| level.price)))
            (tile(
                "volume",
                "Traded",
                count(in_period().map(|row| row.volume).sum()),
                match in_period().map(|row| row.trades).sum() {
                    1 => html! { "in 1 trade" },
                    trades => html! { "in " (count(trades)) " trades" },
                },
            ))
        }
        (charts(&request, &period, currency, &traded))
        @if !is_unique {
            div.pair {
                div #buys { (card("Buy orders", depth(&buys, "good", &levels))) }
                div #sells { (card("Sell orders", depth(&sells, "warn", &levels))) }
            }
        }
        div.cards {
            (lists::trades(&request, "(item, currency) = ($2, $3)", &[id, currency]).await?)
            (holders(&request, id, item.supply).await?)
            (lists::auctions(&request, "item = $2", &[id]).await?)
            (lists::instances(&request, "item = $2", id).await?)
        }
    };
    let lead = html! {
        code { bdi { (id) } }
        @if !item.is_listed { " " (badge("warn", "no longer in the rule book")) }
        @if is_unique { " " (badge("accent", "unique")) }
        @if item.definition["tradable"] == false { " " (badge("", "not tradable")) }
        @if item.definition["held_by"] == "game" { " " (badge("", "kept by the game")) }
    };
    render(
        request,
        Page {
            section: "/market",
            title: item.name.unwrap_or_else(|| id.into()),
            lead,
            body,
        },
    )
}

fn charts(request: &PageRequest, period: &Period, currency: &str, traded: &[Traded]) -> Markup {
    // Until its first trade an item has no price, which is not a price of zero.
    let first = traded.first().map_or(1, |row| row.bucket.max(1));
    let prices = (first..=period.axis.labels.len()).map(|bucket| {
        let so_far = &traded[..traded.partition_point(|row| row.bucket <= bucket)];
        so_far.last().map_or(Amount::ZERO, |row| row.price)
    });
    let price = Chart {
        name: "price",
        title: "Price",
        note: "Each step's average, weighted by volume. A step with no trade keeps the last price.",
        shape: Shape::Levels,
        axis: &period.axis_from(first),
        unit: currency,
        series: vec![Series::new("Price", "accent", prices)],
        when_empty: "It has not been traded in this currency.",
    };
    let volumes = period.sums(traded.iter().map(|row| (row.bucket, whole(row.volume))));
    let volume = Chart {
        name: "volume",
        title: "Volume",
        note: "The count that changed hands in each step, without reversed trades.",
        shape: Shape::Columns,
        axis: &period.axis,
        unit: "items",
        series: vec![Series::new("Volume", "accent", volumes)],
        when_empty: "It was not traded in this period.",
    };
    html! { div.pair { (price.draw(request)) (volume.draw(request)) } }
}

/// Both sides' bars are on the scale of `all`.
fn depth(levels: &[&Level], tone: &str, all: &[Level]) -> Markup {
    let most = all.iter().map(|level| level.count).max().unwrap_or(0);
    let rows = levels.iter().map(|level| {
        let bar = meter(tone, share(whole(level.count), whole(most)));
        [
            exact(level.price),
            count(level.orders),
            html! { (count(level.count)) (bar) },
        ]
    });
    table(
        [Text("Price"), Number("Orders"), Number("Count")],
        rows,
        empty_state("No open orders", "The best prices show here."),
    )
}

async fn holders(request: &PageRequest, item: &str, supply: u64) -> Result<Markup, PageError> {
    let sql = format!(
        "SELECT owner, {} AS player, count
         FROM (SELECT owner, player AS holder, sum(count) AS count FROM tollgate.inventories
               WHERE (world, item) = ($1, $2) AND kind <> 'system' GROUP BY 1, 2) AS held
         ORDER BY count DESC, owner, holder",
        player_json("holder")
    );
    let holders = Listing::<Holder>::read(request, "holders", &sql, &[item]).await?;
    let columns = [Text("Holder"), Number("Count")];
    Ok(holders.card(
        "Holders",
        "With what each has in escrow.",
        columns,
        |holder| {
            let who = match &holder.player {
                Some(player) => player.link(request),
                None => account_link(request, "group", &holder.owner),
            };
            let bar = meter("accent", share(whole(holder.count), whole(supply)));
            [who, html! { (count(holder.count)) (bar) }]
        },
    ))
}
