//! The order book. An order fills by price and then time, at each resting order's price, and the rest of it rests.

use tollgate_events::{
    Amount, Count, Id, Multiplier,
    derived::{
        Closure, DerivedBody, OrderClosed, OrderFilled, OrderOpened, Refusal, Trade, refuse,
    },
    input::{Lot, MarketOrder, Side},
    ledger::Asset,
    limits,
};

use super::{Turn, coins, deal::Deal, deliveries, lots, transfers};
use crate::{
    rules::Rules,
    state::escrow::{List, Resting, Terms},
};

pub(super) fn place(deal: &mut Deal, turn: &Turn, order: &MarketOrder) -> Result<(), Refusal> {
    let MarketOrder {
        side, item, price, ..
    } = order;
    let escrow = &deal.world.escrow;
    let currency = check_listing(turn, item, order.currency.as_ref())?;
    if turn.rules.items[item].unique {
        return Err(refuse::unique_item(item));
    }
    deliveries::check_room(turn.world, turn.id, item)?;
    deal.gather(
        turn.id,
        &[Lot::backing(*side, item, order.count.0, *price, currency)],
    )?;

    let book = escrow.book(item, currency).into_iter();
    let mut crossed = book.flat_map(|book| book.crossed_by(*side, *price));
    let mut left = order.count.0;
    let mut fills = 0;
    let mut is_cut_short = false;
    while left > 0
        && let Some(id) = crossed.next()
    {
        let open = escrow.get(id).expect("a book has only open orders");
        let Terms::Order(resting) = &open.terms else {
            unreachable!("a book has only orders");
        };
        if open.is_over_at(turn.event.at) {
            deal.close(id, open, Closure::Expired);
            continue;
        }
        if fills == limits::FILLS {
            is_cut_short = true;
            break;
        }
        if open.owner == *turn.id {
            return Err(refuse::meets_own_order(id));
        }
        let count = left.min(resting.left);
        fill(deal, turn, (id, &open.owner), resting, count);
        left -= count;
        fills += 1;
    }
    if left == 0 {
        return Ok(());
    }
    // One that is cut short takes no room, but its id must be free.
    let room = if is_cut_short {
        u32::MAX
    } else {
        turn.rules.market.open_orders()
    };
    deal.check_room(turn.id, List::Orders, (room, "orders"))?;
    let opened = OrderOpened {
        order: turn.event.id.clone(),
        side: *side,
        item: item.clone(),
        count: Count(left),
        price: *price,
        currency: currency.clone(),
        until: order
            .duration_s
            .map(|duration_s| turn.event.at.plus_s(duration_s)),
    };
    rest(deal, turn.id, opened, is_cut_short);
    Ok(())
}

pub(super) fn cancel(deal: &mut Deal, id: &Id) -> Result<(), Refusal> {
    let open = deal.find_own(id, List::Orders)?;
    deal.close(id, open, Closure::Cancelled);
    Ok(())
}

/// Whether the player may put this item on the market, or bid for it. Gives the currency.
pub(super) fn check_listing<'a>(
    turn: &Turn<'a>,
    item: &Id,
    currency: Option<&'a Id>,
) -> Result<&'a Id, Refusal> {
    let currency = coins::spendable(turn.world, currency)?;
    lots::check_tradable(turn.rules, &Asset::Item(item.clone()))?;
    lots::check_tradable(turn.rules, &Asset::Currency(currency.clone()))?;
    if turn.rules.market.open_orders() == 0 {
        return Err(refuse::market_shut());
    }
    transfers::check_age(turn)?;
    Ok(currency)
}

pub(super) fn fee_on(rules: &Rules, total: Amount) -> Amount {
    rules
        .market
        .fee
        .map_or(Amount::ZERO, |rate| Multiplier::from(rate).apply(total))
}

fn fill(deal: &mut Deal, turn: &Turn, (id, maker): (&Id, &Id), resting: &Resting, count: u32) {
    let taking = (turn.id.clone(), turn.event.id.clone());
    let making = (maker.clone(), id.clone());
    let ((buyer, buy_order), (seller, sell_order)) = match resting.side {
        Side::Buy => (making, taking),
        Side::Sell => (taking, making),
    };
    let trade = Trade {
        item: resting.item.clone(),
        instance: None,
        count: Count(count),
        price: resting.price,
        currency: resting.currency.clone(),
        fee: fee_on(turn.rules, resting.price.times(count)),
        buyer,
        seller,
        buy_order,
        sell_order,
        resting: Some(resting.side),
    };
    let filled = OrderFilled {
        order: id.clone(),
        side: resting.side,
        item: resting.item.clone(),
        count: Count(count),
        price: resting.price,
        currency: resting.currency.clone(),
        left: Count(resting.left - count),
    };
    // Nothing later in the request asks what these leave.
    deal.events.push((
        Some(turn.id.clone()),
        DerivedBody::TradeMade(Box::new(trade)),
    ));
    deal.events
        .push((Some(maker.clone()), DerivedBody::OrderFilled(filled)));
}

/// One that was cut short still crosses the book, and so cannot stay in it.
fn rest(deal: &mut Deal, player: &Id, opened: OrderOpened, is_cut_short: bool) {
    let closed = is_cut_short.then(|| {
        DerivedBody::OrderClosed(OrderClosed {
            order: opened.order.clone(),
            reason: Closure::TooManyFills,
            side: opened.side,
            item: opened.item.clone(),
            count: opened.count,
            price: opened.price,
            currency: opened.currency.clone(),
        })
    });
    let bodies = [DerivedBody::OrderOpened(opened)].into_iter().chain(closed);
    deal.events
        .extend(bodies.map(|body| (Some(player.clone()), body)));
}
