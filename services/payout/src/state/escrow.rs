//! All that is open and has something in escrow: orders, holds, offers, auctions and deliveries.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tollgate_collections::{Recent, or_new, shared_default, stable_hash};
use tollgate_decider::{book::as_json, decision::Impossible};
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{AuctionOpened, Closure, HoldOpened, OfferTerms},
    diagnose::quote,
    input::{Lot, Side},
};

use super::order_book::OrderBook;

/// How many of the latest that have closed can still say how.
const KEPT_CLOSURES: usize = 50_000;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Escrow {
    open: Map<Id, Open>,
    /// How many have ever opened.
    serial: u64,
    /// For each player, by serial number.
    lists: Map<(Id, List), BTreeMap<u64, Id>>,
    deadlines: BTreeMap<(Timestamp, u64), Id>,
    /// The auctions among `deadlines`.
    auctions: BTreeMap<(Timestamp, u64), Id>,
    /// By item and currency.
    pub books: Map<(Id, Id), OrderBook>,
    closed: Recent<Closure>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum List {
    Orders,
    Holds,
    Offers,
    Auctions,
    Deliveries,
    OffersReceived,
    /// The auctions in which theirs is the best bid.
    Bids,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Open {
    pub owner: Id,
    pub serial: u64,
    pub until: Option<Timestamp>,
    pub terms: Terms,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Terms {
    Order(Resting),
    Hold(#[serde(with = "as_json")] Box<HoldOpened>),
    Offer(#[serde(with = "as_json")] Box<OfferTerms>),
    Auction(Box<Auction>),
    Delivery(Delivery),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Resting {
    pub side: Side,
    pub item: Id,
    pub currency: Id,
    pub price: Amount,
    pub left: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Auction {
    #[serde(with = "as_json")]
    pub terms: AuctionOpened,
    pub best: Option<BestBid>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BestBid {
    pub bid: Id,
    pub bidder: Id,
    pub amount: Amount,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Delivery {
    pub item: Id,
    pub count: u32,
    /// The id of the input that opened it.
    pub cause: Id,
}

impl Terms {
    pub(crate) fn list(&self) -> List {
        match self {
            Self::Order(_) => List::Orders,
            Self::Hold(_) => List::Holds,
            Self::Offer(_) => List::Offers,
            Self::Auction(_) => List::Auctions,
            Self::Delivery(_) => List::Deliveries,
        }
    }

    /// What its owner has in escrow for it.
    pub(crate) fn lots(&self) -> Vec<Lot> {
        match self {
            Self::Order(order) => vec![Lot::backing(
                order.side,
                &order.item,
                order.left,
                order.price,
                &order.currency,
            )],
            Self::Hold(hold) => hold.lots.clone(),
            Self::Offer(offer) => offer.give.clone(),
            Self::Auction(auction) => vec![auction.terms.lot()],
            Self::Delivery(delivery) => vec![Lot::goods(&delivery.item, delivery.count, None)],
        }
    }
}

impl Open {
    pub(crate) fn is_over_at(&self, at: Timestamp) -> bool {
        self.until.is_some_and(|until| until <= at)
    }

    pub(crate) fn auction(&self) -> Option<&Auction> {
        match &self.terms {
            Terms::Auction(auction) => Some(auction),
            _ => None,
        }
    }

    pub(crate) fn best_bid(&self) -> Option<&BestBid> {
        self.auction()?.best.as_ref()
    }
}

shared_default!(Escrow);

impl Escrow {
    pub(crate) fn get(&self, id: &Id) -> Option<&Open> {
        self.open.get(id)
    }

    pub(crate) fn count(&self) -> usize {
        self.open.len()
    }

    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    /// Oldest first.
    pub(crate) fn all_where(&self, is_wanted: impl Fn(&Open) -> bool) -> Vec<(&Id, &Open)> {
        let mut all = Vec::from_iter(self.open.iter().filter(|(_, open)| is_wanted(open)));
        all.sort_unstable_by_key(|(_, open)| open.serial);
        all
    }

    /// Oldest first.
    pub(crate) fn of(
        &self,
        player: &Id,
        list: List,
    ) -> impl DoubleEndedIterator<Item = (&Id, &Open)> + use<'_> {
        let ids = self.lists.get(&(player.clone(), list)).into_iter();
        ids.flat_map(BTreeMap::values)
            .map(|id| (id, &self.open[id]))
    }

    pub(crate) fn count_of(&self, player: &Id, list: List) -> usize {
        self.lists
            .get(&(player.clone(), list))
            .map_or(0, BTreeMap::len)
    }

    /// Those that are over at `at`, in the order that they ended.
    pub(crate) fn due(&self, at: Timestamp) -> impl DoubleEndedIterator<Item = (&Id, &Open)> {
        let ids = self.deadlines.range(..=(at, u64::MAX));
        ids.map(|(_, id)| (id, &self.open[id]))
    }

    /// In the order that they will end.
    pub(crate) fn auctions(&self) -> impl Iterator<Item = &Open> {
        self.auctions.values().map(|id| &self.open[id])
    }

    pub(crate) fn book(&self, item: &Id, currency: &Id) -> Option<&OrderBook> {
        self.books.get(&(item.clone(), currency.clone()))
    }

    pub(crate) fn how_closed(&self, id: &Id) -> Option<Closure> {
        self.closed.get(stable_hash(&[id.as_bytes()]))
    }

    pub(crate) fn note_closed(&mut self, id: &Id, how: Closure) {
        self.closed
            .set(stable_hash(&[id.as_bytes()]), how, KEPT_CLOSURES);
    }

    pub(crate) fn open(
        &mut self,
        id: &Id,
        owner: &Id,
        until: Option<Timestamp>,
        terms: Terms,
    ) -> Result<(), Impossible> {
        if self.open.contains_key(id) {
            return Err(Impossible(format!("{} was opened twice", quote(id))));
        }
        self.serial += 1;
        let serial = self.serial;
        self.list(owner, terms.list(), serial, id);
        self.deadlines
            .extend(until.map(|until| ((until, serial), id.clone())));
        match &terms {
            Terms::Order(order) => {
                let book = or_new(
                    &mut self.books,
                    &(order.item.clone(), order.currency.clone()),
                );
                book.add(order.side, order.price, (serial, id), order.left);
            }
            Terms::Offer(offer) => self.list(&offer.to, List::OffersReceived, serial, id),
            Terms::Auction(auction) => {
                self.auctions
                    .insert((auction.terms.until, serial), id.clone());
            }
            Terms::Hold(_) | Terms::Delivery(_) => {}
        }
        let owner = owner.clone();
        self.open.insert(
            id.clone(),
            Open {
                owner,
                serial,
                until,
                terms,
            },
        );
        Ok(())
    }

    pub(crate) fn close(&mut self, id: &Id, how: Closure) -> Result<(), Impossible> {
        let Open {
            owner,
            serial,
            until,
            terms,
        } = self.open.swap_remove(id).ok_or_else(|| not_open(id))?;
        self.unlist(&owner, terms.list(), serial);
        if let Some(until) = until {
            self.deadlines.remove(&(until, serial));
        }
        match terms {
            Terms::Order(order) => {
                let book = &mut self.books[&(order.item, order.currency)];
                book.take(order.side, order.price, order.left, Some(serial));
            }
            Terms::Offer(offer) => self.unlist(&offer.to, List::OffersReceived, serial),
            Terms::Auction(auction) if auction.best.is_some() => {
                return Err(Impossible(format!(
                    "{} closed with a bid in escrow",
                    quote(id)
                )));
            }
            Terms::Auction(auction) => {
                self.auctions.remove(&(auction.terms.until, serial));
            }
            Terms::Hold(_) | Terms::Delivery(_) => {}
        }
        self.note_closed(id, how);
        Ok(())
    }

    pub(crate) fn fill(&mut self, id: &Id, count: u32, taker: &Id) -> Result<(), Impossible> {
        let Some(Terms::Order(order)) = self.open.get_mut(id).map(|open| &mut open.terms) else {
            return Err(not_open(id));
        };
        let overfilled = || Impossible(format!("{} was filled past its count", quote(id)));
        order.left = order.left.checked_sub(count).ok_or_else(overfilled)?;
        let book = &mut self.books[&(order.item.clone(), order.currency.clone())];
        book.take(order.side, order.price, count, None);
        book.note_price(taker, order.price);
        if order.left == 0 {
            self.close(id, Closure::Filled)?;
        }
        Ok(())
    }

    pub(crate) fn set_best_bid(
        &mut self,
        id: &Id,
        best: Option<BestBid>,
    ) -> Result<(), Impossible> {
        let Some(Open {
            serial,
            terms: Terms::Auction(auction),
            ..
        }) = self.open.get_mut(id)
        else {
            return Err(not_open(id));
        };
        let serial = *serial;
        if let Some(before) = std::mem::replace(&mut auction.best, best.clone()) {
            self.unlist(&before.bidder, List::Bids, serial);
        }
        if let Some(best) = best {
            self.list(&best.bidder, List::Bids, serial, id);
        }
        Ok(())
    }

    fn list(&mut self, player: &Id, list: List, serial: u64, id: &Id) {
        or_new(&mut self.lists, &(player.clone(), list)).insert(serial, id.clone());
    }

    fn unlist(&mut self, player: &Id, list: List, serial: u64) {
        let key = (player.clone(), list);
        let ids = &mut self.lists[&key];
        ids.remove(&serial);
        if ids.is_empty() {
            self.lists.swap_remove(&key);
        }
    }
}

fn not_open(id: &Id) -> Impossible {
    Impossible(format!("{} has an event but is not open", quote(id)))
}
