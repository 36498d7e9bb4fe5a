//! Finding what is open, and taking it out of escrow: on request, at its deadline, or because it can no longer stand.

use tollgate_events::{
    Count, Id, Timestamp,
    derived::{
        AuctionClosed, BidClosed, Closure, DeliveryClosed, DerivedBody, HoldClosed, OfferClosed,
        OrderClosed, Refusal, refuse,
    },
    input::{Input, Lot},
    ledger::Asset,
    limits,
};

use super::{auctions, deal::Deal};
use crate::{
    rules::Rules,
    state::escrow::{List, Open, Terms},
};

const HOUR_S: i64 = 3600;
const DAY_S: u32 = 86_400;

impl<'a> Deal<'a> {
    /// One that the request names, even if its time is up.
    pub(super) fn find(&self, id: &Id, list: List) -> Result<&'a Open, Refusal> {
        let escrow = &self.world.escrow;
        match (escrow.get(id), escrow.how_closed(id)) {
            (Some(open), _) if open.terms.list() == list => Ok(open),
            (None, Some(how)) => Err(refuse::already_closed(id, how)),
            _ => Err(match list {
                List::Orders => refuse::unknown_order(id),
                List::Holds => refuse::unknown_hold(id),
                List::Offers | List::OffersReceived => refuse::unknown_offer(id),
                List::Auctions | List::Bids => refuse::unknown_auction(id),
                List::Deliveries => refuse::unknown_delivery(id),
            }),
        }
    }

    /// As [`Self::find`], for one of the sender's. A request with no player is the game's, and may name anyone's.
    pub(super) fn find_own(&self, id: &Id, list: List) -> Result<&'a Open, Refusal> {
        let open = self.find(id, list)?;
        match &self.event.player {
            Some(player) if *player != open.owner => Err(refuse::not_yours(id)),
            _ => Ok(open),
        }
    }

    /// The clock may not have closed it yet.
    pub(super) fn check_running(&self, id: &Id, open: &Open) -> Result<(), Refusal> {
        if open.is_over_at(self.event.at) {
            return Err(refuse::already_closed(id, Closure::Expired));
        }
        Ok(())
    }

    /// Whether the player can open one more, with the request's id. `kind` is its name in a refusal.
    pub(super) fn check_room(
        &self,
        player: &Id,
        list: List,
        (limit, kind): (u32, &str),
    ) -> Result<(), Refusal> {
        let escrow = &self.world.escrow;
        if escrow.count_of(player, list) >= limit as usize {
            return Err(refuse::too_many_open(limit, format!("{kind} for a player")));
        }
        if escrow.count() >= limits::OPEN_IN_WORLD {
            return Err(refuse::too_many_open(
                limits::OPEN_IN_WORLD,
                "deals in a world",
            ));
        }
        if escrow.get(&self.event.id).is_some() {
            return Err(refuse::already_open(&self.event.id));
        }
        Ok(())
    }

    /// A day, unless the request says otherwise.
    pub(super) fn deadline(&self, duration_s: Option<Count>) -> Timestamp {
        self.event.at.plus_s(duration_s.unwrap_or(Count(DAY_S)))
    }

    /// Gives back what it has in escrow. It does nothing the second time.
    pub(super) fn close(&mut self, id: &Id, open: &Open, reason: Closure) {
        if !self.closed.insert(id.clone()) {
            return;
        }
        self.close_bid(open, reason);
        let id = id.clone();
        let body = match &open.terms {
            Terms::Order(order) => DerivedBody::OrderClosed(OrderClosed {
                order: id,
                reason,
                side: order.side,
                item: order.item.clone(),
                count: Count(order.left),
                price: order.price,
                currency: order.currency.clone(),
            }),
            Terms::Hold(hold) => DerivedBody::HoldClosed(HoldClosed {
                hold: id,
                reason,
                lots: hold.lots.clone(),
            }),
            Terms::Offer(offer) => DerivedBody::OfferClosed(OfferClosed {
                offer: id,
                to: offer.to.clone(),
                reason,
                give: offer.give.clone(),
            }),
            Terms::Auction(auction) => DerivedBody::AuctionClosed(AuctionClosed {
                auction: id,
                reason,
                item: auction.terms.item.clone(),
                instance: auction.terms.instance.clone(),
            }),
            Terms::Delivery(delivery) => DerivedBody::DeliveryClosed(DeliveryClosed {
                delivery: id,
                reason,
                item: delivery.item.clone(),
                count: Count(delivery.count),
            }),
        };
        self.push(&open.owner, body);
    }

    /// Gives back an auction's best bid, if it has one. The auction goes on.
    pub(super) fn close_bid(&mut self, open: &Open, reason: Closure) {
        if let Some((auction, best)) = open.auction().zip(open.best_bid())
            && self.closed.insert(best.bid.clone())
        {
            let closed = BidClosed {
                auction: auction.terms.auction.clone(),
                bid: best.bid.clone(),
                reason,
                amount: best.amount,
                currency: auction.terms.currency.clone(),
            };
            self.push(&best.bidder, DerivedBody::BidClosed(closed));
        }
    }

    /// Closes what a player has open with a lot that `is_wanted`, newest first, until it `is_enough`.
    ///
    /// Deliveries stay, since the game may be handing them over.
    pub(super) fn free(
        &mut self,
        player: &Id,
        is_wanted: impl Fn(&Lot) -> bool,
        is_enough: impl Fn(&Self) -> bool,
    ) {
        let escrow = &self.world.escrow;
        for list in [
            List::Orders,
            List::Offers,
            List::Auctions,
            List::Bids,
            List::Holds,
        ] {
            for (id, open) in escrow.of(player, list).rev() {
                if is_enough(self) {
                    return;
                }
                match open
                    .auction()
                    .zip(open.best_bid())
                    .filter(|_| list == List::Bids)
                {
                    Some((auction, best))
                        if is_wanted(&Lot::coins(&auction.terms.currency, best.amount)) =>
                    {
                        self.close_bid(open, Closure::Reversed)
                    }
                    None if open.terms.lots().iter().any(&is_wanted) => {
                        self.close(id, open, Closure::Reversed)
                    }
                    _ => {}
                }
            }
        }
    }
}

/// Ends what is due at a strike of the hour, a `clock.advanced` or a `deadline.passed`.
pub(super) fn expire(deal: &mut Deal) {
    let world = deal.world;
    let at = deal.event.at;
    // A `clock.advanced` is stored before its strikes, and must not end things ahead of the midnights before them.
    let due_by = match deal.event.body {
        Input::ClockAdvanced(_) if at >= world.clock.plus_s(HOUR_S) => return,
        Input::HourStruck(_) if world.advancing_to < at.plus_s(HOUR_S) => {
            at.max(world.advancing_to)
        }
        _ => at,
    };
    end_due(deal, due_by);
}

fn end_due(deal: &mut Deal, due_by: Timestamp) {
    let world = deal.world;
    for (id, open) in world.escrow.due(due_by) {
        match open.best_bid() {
            Some(best) => auctions::sell(deal, open, best),
            None => deal.close(id, open, Closure::Expired),
        }
    }
}

/// Nothing may leave a frozen wallet, and that goes for what others could take out of its escrow.
pub(super) fn on_freeze(deal: &mut Deal, player: &Id) {
    let escrow = &deal.world.escrow;
    for list in [List::Orders, List::Offers, List::Auctions] {
        for (id, open) in escrow.of(player, list) {
            deal.close(id, open, Closure::Frozen);
        }
    }
    for (_, open) in escrow.of(player, List::Bids) {
        deal.close_bid(open, Closure::Frozen);
    }
}

/// Closes each order, offer and auction that the new book would not allow.
pub(super) fn under_new_book(deal: &mut Deal, rules: &Rules) {
    for (id, open) in deal
        .world
        .escrow
        .all_where(|open| objection(rules, open).is_some())
    {
        objection(rules, open)
            .into_iter()
            .for_each(|reason| deal.close(id, open, reason));
    }
}

/// A closed world has no clock to end them, and takes no request that could.
pub(super) fn all(deal: &mut Deal) {
    end_due(deal, deal.event.at);
    for (id, open) in deal
        .world
        .escrow
        .all_where(|open| open.terms.list() != List::Deliveries)
    {
        deal.close(id, open, Closure::WorldClosed);
    }
}

fn objection(rules: &Rules, open: &Open) -> Option<Closure> {
    let to_item = |item: &Id, is_unique: Option<bool>| match rules.items.get(item) {
        None => Some(Closure::ItemRemoved),
        Some(goods) => (!goods.tradable || is_unique.is_some_and(|unique| unique != goods.unique))
            .then_some(Closure::NotTradable),
    };
    let to_currency =
        |currency: &Id| (!rules.is_tradable_currency(currency)).then_some(Closure::NotTradable);
    let is_shut = rules.market.open_orders() == 0;
    let to_listing = |item, is_unique, currency| {
        let shut = is_shut.then_some(Closure::NotTradable);
        to_item(item, Some(is_unique))
            .or_else(|| to_currency(currency))
            .or(shut)
    };
    match &open.terms {
        Terms::Order(order) => to_listing(&order.item, false, &order.currency),
        Terms::Auction(auction) => to_listing(&auction.terms.item, true, &auction.terms.currency),
        Terms::Offer(offer) => {
            let mut assets = offer.give.iter().chain(&offer.want).filter_map(Lot::asset);
            assets.find_map(|asset| match asset {
                Asset::Item(item) => to_item(&item, None),
                Asset::Currency(currency) => to_currency(&currency),
            })
        }
        Terms::Hold(_) | Terms::Delivery(_) => None,
    }
}
