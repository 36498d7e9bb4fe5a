//! The latest trades.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Amount, Id};

use super::{Listing, player_json};
use crate::{
    error::PageError,
    format::LocalTime,
    queries::PlayerRef,
    request::PageRequest,
    widgets::{Column::*, badge, coins, goods},
};

#[derive(Deserialize)]
struct Trade {
    at: LocalTime,
    cause: String,
    item: String,
    instance: Option<Id>,
    count: Amount,
    price: Amount,
    currency: String,
    buyer: PlayerRef,
    seller: PlayerRef,
    reversed: bool,
}

/// `filter` is SQL about a row of the view `trades`, in which `subjects` are `$2` and on.
pub(crate) async fn trades(
    request: &PageRequest,
    filter: &'static str,
    subjects: &[&str],
) -> Result<Markup, PageError> {
    let sql = format!(
        "SELECT at, cause, item, instance, count, price, currency, {} AS buyer, {} AS seller, reversed
         FROM tollgate.trades WHERE world = $1 AND {filter} ORDER BY at DESC, position DESC",
        player_json("buyer"),
        player_json("seller"),
    );
    let trades = Listing::<Trade>::read(request, "trades", &sql, subjects).await?;
    let columns = [Text("Goods"), Text("Buyer"), Number("Price")];
    Ok(trades.card("Recent trades", "", columns, |trade| {
        [
            html! {
                (goods(request, trade.count, &trade.item, trade.instance.as_ref()))
                @if trade.reversed { " " (badge("bad", "reversed")) }
                small.under { a href=(request.url_of("actions", &trade.cause)) { (trade.at) } }
            },
            html! { (trade.buyer.link(request)) small.under { "from " (trade.seller.link(request)) } },
            coins(trade.price, &trade.currency),
        ]
    }))
}
