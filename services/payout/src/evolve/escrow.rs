//! What opens in escrow, and leaves it.

use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Id,
    derived::{
        AuctionOpened, BidClosed, BidOpened, Closure, DeliveryOpened, HoldOpened, OfferTerms,
        OrderOpened, Trade,
    },
    input::Side,
};

use crate::state::escrow::{Auction, BestBid, Delivery, Escrow, Resting, Terms};

type Folded = Result<(), Impossible>;

pub(super) fn open_order(escrow: &mut Escrow, player: &Id, opened: &OrderOpened) -> Folded {
    let resting = Resting {
        side: opened.side,
        item: opened.item.clone(),
        currency: opened.currency.clone(),
        price: opened.price,
        left: opened.count.0,
    };
    escrow.open(&opened.order, player, opened.until, Terms::Order(resting))
}

pub(super) fn open_hold(escrow: &mut Escrow, player: &Id, hold: &HoldOpened) -> Folded {
    escrow.open(
        &hold.hold,
        player,
        Some(hold.until),
        Terms::Hold(Box::new(hold.clone())),
    )
}

pub(super) fn open_offer(escrow: &mut Escrow, player: &Id, offer: &OfferTerms) -> Folded {
    escrow.open(
        &offer.offer,
        player,
        Some(offer.until),
        Terms::Offer(Box::new(offer.clone())),
    )
}

pub(super) fn open_auction(escrow: &mut Escrow, player: &Id, terms: &AuctionOpened) -> Folded {
    let auction = Box::new(Auction {
        terms: terms.clone(),
        best: None,
    });
    escrow.open(
        &terms.auction,
        player,
        Some(terms.until),
        Terms::Auction(auction),
    )
}

pub(super) fn open_bid(escrow: &mut Escrow, player: &Id, opened: &BidOpened) -> Folded {
    let best = BestBid {
        bid: opened.bid.clone(),
        bidder: player.clone(),
        amount: opened.amount,
    };
    escrow.set_best_bid(&opened.auction, Some(best))
}

pub(super) fn close_bid(escrow: &mut Escrow, closed: &BidClosed) -> Folded {
    escrow.note_closed(&closed.bid, closed.reason);
    escrow.set_best_bid(&closed.auction, None)
}

pub(super) fn open_delivery(
    escrow: &mut Escrow,
    player: &Id,
    cause: &Id,
    opened: &DeliveryOpened,
) -> Folded {
    let delivery = Delivery {
        item: opened.item.clone(),
        count: opened.count.0,
        cause: cause.clone(),
    };
    escrow.open(&opened.delivery, player, None, Terms::Delivery(delivery))
}

/// An order that fills at once never opens, and must still be known as filled. Being open outranks this.
pub(super) fn note_taker(escrow: &mut Escrow, trade: &Trade) {
    match trade.resting {
        Some(Side::Buy) => escrow.note_closed(&trade.sell_order, Closure::Filled),
        Some(Side::Sell) => escrow.note_closed(&trade.buy_order, Closure::Filled),
        None => {}
    }
}
