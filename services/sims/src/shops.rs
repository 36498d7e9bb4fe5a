//! The sims who keep shops. Each deals in a few of the book's wares, by orders on the market.
//!
//! A shop is granted one purse, and every later coin of its is some buyer's. So nobody can take more out of shops
//! than their purses and their sales have put in.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount, Id,
    input::{Input, SegmentJoin, Side},
};

use crate::{
    holdings::Quote,
    link::EconomyLink,
    playbook::{Playbook, Source, Ware},
    trading::affordable,
};

/// A shop has more only where its street is too short to have every ware otherwise.
const WARES_IN_A_SHOP: usize = 3;

#[derive(Serialize, Deserialize)]
pub(crate) struct Shops {
    /// So many shops in a row have every ware between them.
    street: usize,
    open: BTreeMap<Id, Shop>,
    purses_granted: u32,
}

#[derive(Serialize, Deserialize)]
struct Shop {
    /// How many opened before it.
    number: usize,
    has_had_purse: bool,
    /// The segment that it joined for wholesale prices.
    segment: Option<Id>,
}

/// One of a shop's wares, as it stands on the market.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Listing<'a> {
    pub item: &'a Id,
    pub name: &'a str,
    /// How many are on offer.
    pub stock: u32,
    /// What the shop asks for one.
    pub sells: Amount,
    /// How many it is bidding for.
    pub wants: u32,
    /// What it bids for one. Null for a ware that it gets from the book's shop.
    pub buys: Option<Amount>,
}

impl Shops {
    pub(crate) fn new(street: usize) -> Self {
        Self {
            street: street.max(1),
            open: BTreeMap::new(),
            purses_granted: 0,
        }
    }

    /// Registers a shopkeeper, unless it has a shop already.
    pub(crate) fn open(&mut self, sim: &Id, name: &str, link: &mut EconomyLink) {
        if self.open.contains_key(sim) {
            return;
        }
        link.register(sim, name, None);
        link.holdings.follow(sim).is_watched = true;
        let shop = Shop {
            number: self.open.len(),
            has_had_purse: false,
            segment: None,
        };
        self.open.insert(sim.clone(), shop);
        self.tend(sim, link);
    }

    /// Lets the shops act whose holdings a result has changed. Stocking up takes a few rounds of results.
    pub(crate) fn tend_changed(&mut self, link: &mut EconomyLink) {
        for sim in link.holdings.take_changed() {
            self.tend(&sim, link);
        }
    }

    /// Lets every shop act, as after a new book or to try again what was refused.
    pub(crate) fn tend_all(&mut self, link: &mut EconomyLink) {
        link.holdings.take_changed();
        if link.book().wares.is_empty() && self.purses_granted == 0 {
            return;
        }
        for sim in Vec::from_iter(self.open.keys().cloned()) {
            self.tend(&sim, link);
        }
    }

    pub(crate) fn listings<'a>(&self, sim: &Id, link: &'a EconomyLink) -> Vec<Listing<'a>> {
        let listing = |ware: &'a Ware| Listing {
            item: &ware.item,
            name: &ware.name,
            stock: resting(link, sim, Side::Sell, ware),
            sells: ware.sells,
            wants: resting(link, sim, Side::Buy, ware),
            buys: ware.bid(),
        };
        let wares = self.wares_of(sim, link.book());
        wares.into_iter().map(listing).collect()
    }

    fn wares_of<'a>(&self, sim: &Id, book: &'a Playbook) -> Vec<&'a Ware> {
        let Some(shop) = self.open.get(sim) else {
            return Vec::new();
        };
        let all = book.wares.len();
        let each = all.div_ceil(self.street).max(WARES_IN_A_SHOP).min(all);
        let first = shop.number * each;
        Vec::from_iter((first..first + each).map(|place| &book.wares[place % all]))
    }

    fn tend(&mut self, sim: &Id, link: &mut EconomyLink) {
        if link.is_waiting(sim) || link.was_just_refused(sim) {
            return;
        }
        let book = link.book().clone();
        let wares = self.wares_of(sim, &book);
        let Some(shop) = self.open.get_mut(sim) else {
            return;
        };
        if shop.segment != book.shop_segment {
            shop.segment.clone_from(&book.shop_segment);
            if let Some(segment) = shop.segment.clone() {
                link.send(
                    sim,
                    Input::SegmentJoined(SegmentJoin {
                        segment,
                        until: None,
                    }),
                );
            }
        }
        if !shop.has_had_purse && !wares.is_empty() && self.purses_granted < book.max_purses {
            shop.has_had_purse = true;
            self.purses_granted += 1;
            return link.grant_purse(sim, book.shop_purse);
        }
        let is_current = |quote: &Quote| {
            let mut quotes =
                (wares.iter()).flat_map(|ware| Side::ALL.iter().map(|side| quote_of(*side, ware)));
            quotes.any(|own| own.as_ref() == Some(quote))
        };
        // A new order could meet one at an old price, and be refused as a trade with itself.
        if withdraw(link, sim, |quote| !is_current(quote)) {
            return;
        }
        let mut kept_for_wholesale = Amount::ZERO;
        for ware in &wares {
            if let Source::Wholesale { cost, most } = ware.source {
                let mut room = room_for(link, sim, ware);
                if 2 * room >= ware.stock {
                    room -= link.buy_wholesale(sim, &ware.item, room.min(most), cost);
                }
                kept_for_wholesale += cost.times(room);
            }
        }
        for ware in &wares {
            let room =
                room_for(link, sim, ware).saturating_sub(resting(link, sim, Side::Buy, ware));
            let unlisted = link.count(sim, &ware.item);
            top_up(link, sim, Side::Sell, ware, unlisted);
            if let Some(bid) = ware.bid() {
                let wanted = affordable(link.balance(sim) - kept_for_wholesale, bid, room);
                top_up(link, sim, Side::Buy, ware, wanted);
            }
        }
    }
}

fn quote_of(side: Side, ware: &Ware) -> Option<Quote> {
    let price = match side {
        Side::Sell => ware.sells,
        Side::Buy => ware.bid()?,
    };
    Some(Quote::new(side, &ware.item, price))
}

/// How many of a ware a shop has on the market, at the book's price for that side.
fn resting(link: &EconomyLink, sim: &Id, side: Side, ware: &Ware) -> u32 {
    let quote = quote_of(side, ware);
    let orders = link.orders(sim).map(|(_, order)| order);
    let own = orders.filter(|order| Some(&order.quote) == quote.as_ref());
    own.map(|order| order.left).sum()
}

fn room_for(link: &EconomyLink, sim: &Id, ware: &Ware) -> u32 {
    let unlisted = link.count(sim, &ware.item);
    let room = ware.stock.saturating_sub(unlisted);
    room.saturating_sub(resting(link, sim, Side::Sell, ware))
}

/// A shop has one order for each ware and side. To add to it, the shop cancels it and then places a larger one,
/// which is worth doing only when that doubles it.
fn top_up(link: &mut EconomyLink, sim: &Id, side: Side, ware: &Ware, more: u32) {
    let Some(quote) = quote_of(side, ware) else {
        return;
    };
    let resting = resting(link, sim, side, ware);
    if resting == 0 {
        link.offer(sim, side, &ware.item, more, quote.price);
    } else if more >= resting {
        withdraw(link, sim, |open| *open == quote);
    }
}

/// Returns whether there was any order to cancel.
fn withdraw(link: &mut EconomyLink, sim: &Id, is_unwanted: impl Fn(&Quote) -> bool) -> bool {
    let unwanted = link
        .orders(sim)
        .filter(|(_, order)| is_unwanted(&order.quote));
    let ids = Vec::from_iter(unwanted.map(|(id, _)| id.clone()));
    let has_any = !ids.is_empty();
    for id in ids {
        link.cancel(sim, id);
    }
    has_any
}
