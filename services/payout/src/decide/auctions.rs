//! Auctions of unique items. The best bid is in escrow, and wins when the time is up.

use tollgate_events::{
    Count, Id,
    derived::{AuctionOpened, BidOpened, Closure, DerivedBody, Refusal, Trade, refuse},
    input::{AuctionStart, Bid, Lot},
    ledger::Account,
    limits,
};

use super::{Turn, deal::Deal, market};
use crate::state::escrow::{BestBid, List, Open};

pub(super) fn start(deal: &mut Deal, turn: &Turn, start: &AuctionStart) -> Result<(), Refusal> {
    let item = &start.item;
    let currency = market::check_listing(turn, item, start.currency.as_ref())?;
    if !turn.rules.items[item].unique {
        return Err(refuse::not_unique(item));
    }
    deal.check_room(turn.id, List::Auctions, (limits::OPEN_DEALS, "auctions"))?;
    let lot = Lot::goods(item, 1, start.instance.as_ref());
    let mut lots = deal.pick(&Account::player(turn.id), &Account::escrow(turn.id), &[lot])?;
    deal.gather(turn.id, &lots)?;
    // A stack from before the item was unique has no instance.
    let instance = lots
        .pop()
        .and_then(|lot| lot.instance)
        .ok_or_else(|| refuse::only_a_stack(item))?;
    let opened = AuctionOpened {
        auction: turn.event.id.clone(),
        item: item.clone(),
        instance,
        price: start.price,
        buyout: start.buyout,
        currency: currency.clone(),
        until: deal.deadline(start.duration_s),
    };
    deal.push(turn.id, DerivedBody::AuctionOpened(Box::new(opened)));
    Ok(())
}

pub(super) fn cancel(deal: &mut Deal, id: &Id) -> Result<(), Refusal> {
    let open = deal.find_own(id, List::Auctions)?;
    if open.best_bid().is_some() {
        return Err(refuse::has_bids(id));
    }
    deal.close(id, open, Closure::Cancelled);
    Ok(())
}

pub(super) fn bid(
    deal: &mut Deal,
    turn: &Turn,
    Bid {
        auction: id,
        amount,
    }: &Bid,
) -> Result<(), Refusal> {
    let open = deal.find(id, List::Auctions)?;
    let terms = terms_of(open);
    deal.check_running(id, open)?;
    if open.owner == *turn.id {
        return Err(refuse::self_trade());
    }
    let currency = market::check_listing(turn, &terms.item, Some(&terms.currency))?;
    match open.best_bid() {
        Some(best) if *amount <= best.amount => {
            return Err(refuse::bid_under_best(best.amount, currency));
        }
        None if *amount < terms.price => {
            return Err(refuse::bid_under_price(terms.price, currency));
        }
        _ => {}
    }
    let best = BestBid {
        bid: turn.event.id.clone(),
        bidder: turn.id.clone(),
        amount: terms.buyout.map_or(*amount, |buyout| buyout.min(*amount)),
    };
    // First, so that a player who raises their own bid needs only the difference.
    deal.close_bid(open, Closure::Outbid);
    deal.gather(turn.id, &[Lot::coins(currency, best.amount)])?;
    if terms.buyout == Some(best.amount) {
        sell(deal, open, &best);
        return Ok(());
    }
    let opened = BidOpened {
        auction: id.clone(),
        bid: best.bid,
        amount: best.amount,
        currency: currency.clone(),
    };
    deal.push(turn.id, DerivedBody::BidOpened(opened));
    Ok(())
}

pub(super) fn sell(deal: &mut Deal, open: &Open, winner: &BestBid) {
    let terms = terms_of(open);
    deal.close(&terms.auction, open, Closure::Sold);
    let trade = Trade {
        item: terms.item.clone(),
        instance: Some(terms.instance.clone()),
        count: Count(1),
        price: winner.amount,
        currency: terms.currency.clone(),
        fee: market::fee_on(&deal.world.rules, winner.amount),
        buyer: winner.bidder.clone(),
        seller: open.owner.clone(),
        buy_order: winner.bid.clone(),
        sell_order: terms.auction.clone(),
        resting: None,
    };
    deal.push(&winner.bidder, DerivedBody::TradeMade(Box::new(trade)));
}

fn terms_of(open: &Open) -> &AuctionOpened {
    &open
        .auction()
        .expect("it was found among the auctions")
        .terms
}
