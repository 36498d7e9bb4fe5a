//! Taking traced coins or goods from their holder. They go back to whom the traced event paid, whose reversal takes them from there.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Id,
    derived::{ClawbackApplied, DerivedBody, Refusal},
    input::{Clawback, Event, Lot},
    ledger::{Account, CLAWBACK, Postings},
};

use super::{deal::Deal, known_player, lots, recovery, transactions};
use crate::state::World;

pub(super) fn take(world: &World, event: &Event, order: &Clawback) -> Result<Addressed, Refusal> {
    let mut deal = Deal::new(world, event);
    let origin = known_player(world, &order.to)?;
    let holder = order.from.source();
    transactions::check_known(&deal, &order.from)?;
    transactions::check_differ(&holder, &Account::player(origin))?;
    let lot = Lot {
        currency: (order.lot.item.is_none()).then(|| {
            world
                .rules
                .currency_or_own(order.lot.currency.as_ref())
                .clone()
        }),
        ..order.lot.clone()
    };
    lots::check_takeable(world, &lot)?;
    // It is the reversal of a transaction that never was, from the origin to the holder.
    let passed_on = Postings::of(
        &Account::player(origin),
        &holder,
        std::slice::from_ref(&lot),
        &Id::literal(CLAWBACK),
    );
    let player = holder.as_player().unwrap_or_else(|| origin.clone());
    let applied = ClawbackApplied {
        from: holder,
        to: origin.clone(),
        lot,
    };
    deal.push(&player, DerivedBody::ClawbackApplied(Box::new(applied)));
    recovery::undo_postings(&mut deal, &player, passed_on, &event.id)?;
    Ok(recovery::finish_as(deal, CLAWBACK))
}
