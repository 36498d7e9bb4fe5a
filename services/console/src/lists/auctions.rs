//! Open auctions.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::Amount;

use super::{Listing, player_json};
use crate::{
    error::PageError,
    format::LocalTime,
    queries::PlayerRef,
    request::PageRequest,
    widgets::{Column::*, cell, coins, instance_link, item_link},
};

#[derive(Deserialize)]
struct Auction {
    item: String,
    instance: String,
    seller: PlayerRef,
    bidder: Option<PlayerRef>,
    price: Amount,
    bid: Option<Amount>,
    currency: String,
    until: LocalTime,
}

/// `filter` is SQL about a row of the view `auctions`, in which `subjects` are `$2` and on.
pub(crate) async fn auctions(
    request: &PageRequest,
    filter: &'static str,
    subjects: &[&str],
) -> Result<Markup, PageError> {
    let sql = format!(
        "SELECT item, instance, {} AS seller, {} AS bidder, price, bid, currency, until
         FROM tollgate.auctions WHERE world = $1 AND {filter} ORDER BY until, id",
        player_json("seller"),
        player_json("bidder"),
    );
    let auctions = Listing::<Auction>::read(request, "auctions", &sql, subjects).await?;
    let columns = [
        Text("Item"),
        Text("Seller"),
        Number("Bid"),
        ExtraText("Ends"),
    ];
    Ok(auctions.card("Auctions", "", columns, |auction| {
        [
            html! {
                (item_link(request, &auction.item))
                small.under { (instance_link(request, &auction.instance)) }
            },
            auction.seller.link(request),
            html! {
                (coins(auction.bid.unwrap_or(auction.price), &auction.currency))
                small.under {
                    @if let Some(bidder) = &auction.bidder { (bidder.link(request)) }
                    @else { "no bid yet" }
                }
            },
            cell(&auction.until),
        ]
    }))
}
