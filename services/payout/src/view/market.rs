//! The market's best prices, its depth and its auctions.

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_decider::decision::no_such;
use tollgate_events::{Amount, Factor, Id, Timestamp, input::Side};

use super::{inventory::InstanceView, page::Page};
use crate::state::{OrderBook, World, escrow::Auction};

/// Prices on each side.
const DEPTH: usize = 50;

/// One page of the items that have had an order, by item and currency.
#[derive(Serialize, JsonSchema)]
pub struct MarketPage<'a> {
    #[serde(flatten)]
    page: Page,
    /// The share of each trade that the seller pays.
    fee: Option<Factor>,
    books: Vec<Quote<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Quote<'a> {
    item: &'a Id,
    currency: &'a Id,
    /// The most that a buyer offers.
    best_buy: Option<Amount>,
    /// The least that a seller asks.
    best_sell: Option<Amount>,
    last_price: Option<Amount>,
    /// How many items the buy orders are for.
    buying: u64,
    selling: u64,
}

/// One item's order book.
#[derive(Serialize, JsonSchema)]
pub struct Depth<'a> {
    #[serde(flatten)]
    quote: Quote<'a>,
    /// The best 50 prices, best first.
    buys: Vec<PriceLevel>,
    sells: Vec<PriceLevel>,
}

#[derive(Serialize, JsonSchema)]
struct PriceLevel {
    price: Amount,
    count: u64,
    orders: usize,
}

/// One page of the open auctions, in the order that they end.
#[derive(Serialize, JsonSchema)]
pub struct AuctionsPage<'a> {
    #[serde(flatten)]
    page: Page,
    auctions: Vec<AuctionView<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct AuctionView<'a> {
    auction: &'a Id,
    seller: &'a Id,
    #[serde(flatten)]
    lot: InstanceView<'a>,
    /// The lowest bid.
    price: Amount,
    buyout: Option<Amount>,
    currency: &'a Id,
    until: Timestamp,
    /// The best so far.
    bid: Option<Amount>,
    bidder: Option<&'a Id>,
}

impl<'a> MarketPage<'a> {
    pub(super) fn new(world: &'a World, page: u32) -> Self {
        let mut books = Vec::from_iter(&world.escrow.books);
        books.sort_unstable_by_key(|(key, _)| *key);
        let (page, listed) = Page::of(books.into_iter(), page);
        let quote =
            |((item, currency), book): (&'a (Id, Id), _)| Quote::new(item, currency, Some(book));
        Self {
            page,
            fee: world.rules.market.fee,
            books: listed.into_iter().map(quote).collect(),
        }
    }
}

impl<'a> Quote<'a> {
    fn new(item: &'a Id, currency: &'a Id, book: Option<&OrderBook>) -> Self {
        let best = |side| Some(book?.levels(side).next()?.0);
        let count = |side| book.map_or(0, |book| book.count(side));
        Self {
            item,
            currency,
            best_buy: best(Side::Buy),
            best_sell: best(Side::Sell),
            last_price: book.and_then(OrderBook::last_price),
            buying: count(Side::Buy),
            selling: count(Side::Sell),
        }
    }
}

impl<'a> Depth<'a> {
    pub(super) fn new(
        world: &'a World,
        item: &'a Id,
        currency: Option<&'a Id>,
    ) -> Result<Self, String> {
        let rules = &world.rules;
        let currency = rules.currency_or_own(currency);
        let book = world.escrow.book(item, currency);
        if book.is_none() && !rules.items.contains_key(item) {
            return Err(no_such("item", item, rules.items.keys()));
        }
        if book.is_none() && !rules.currencies.contains_key(currency) {
            return Err(no_such("currency", currency, rules.currencies.keys()));
        }
        let levels = |side| {
            let best = book
                .into_iter()
                .flat_map(|book| book.levels(side))
                .take(DEPTH);
            best.map(|(price, level)| PriceLevel {
                price,
                count: level.count,
                orders: level.orders.len(),
            })
            .collect()
        };
        Ok(Self {
            quote: Quote::new(item, currency, book),
            buys: levels(Side::Buy),
            sells: levels(Side::Sell),
        })
    }
}

impl<'a> AuctionsPage<'a> {
    pub(super) fn new(world: &'a World, item: Option<&Id>, page: u32) -> Self {
        let all = world
            .escrow
            .auctions()
            .filter_map(|open| Some((&open.owner, open.auction()?)));
        let wanted = all.filter(|(_, auction)| item.is_none_or(|item| *item == auction.terms.item));
        let (page, listed) = Page::of(wanted, page);
        let view = |(seller, auction)| AuctionView::new(world, seller, auction);
        Self {
            page,
            auctions: listed.into_iter().map(view).collect(),
        }
    }
}

impl<'a> AuctionView<'a> {
    pub(super) fn new(
        world: &'a World,
        seller: &'a Id,
        Auction { terms, best }: &'a Auction,
    ) -> Self {
        let instance = world
            .instances
            .get(&terms.instance)
            .expect("it was moved into escrow");
        Self {
            auction: &terms.auction,
            seller,
            lot: InstanceView::new((&terms.instance, instance)),
            price: terms.price,
            buyout: terms.buyout,
            currency: &terms.currency,
            until: terms.until,
            bid: best.as_ref().map(|best| best.amount),
            bidder: best.as_ref().map(|best| &best.bidder),
        }
    }
}
