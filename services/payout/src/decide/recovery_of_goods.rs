//! The items of one reversal. A stack that is gone becomes a debt, as coins do. An instance has no stand-in.

use tollgate_events::{
    Amount, Id,
    derived::{Closure, DerivedBody, Refusal, refuse},
    input::Lot,
    ledger::{Account, AccountKind, Asset, GoodsMove, REVERSAL},
};

use super::{deal::Deal, groups, known_player};
use crate::state::escrow::{List, Terms};

/// Undoes one move of an event of `player`'s, whose id is `cause`. `is_gift` says that the event took nothing from anyone.
pub(super) fn take_back(
    deal: &mut Deal,
    player: &Id,
    entry: &GoodsMove,
    is_gift: bool,
    cause: &Id,
) -> Result<(), Refusal> {
    if entry.from.kind == AccountKind::Group {
        groups::known(deal.world, &entry.from.owner)?;
    }
    if let Some(debtor) = entry.from.debtor() {
        forgive(deal, &debtor, entry);
        return Ok(());
    }
    let sources = match &entry.instance {
        Some(instance) => instance_source(deal, entry, instance, is_gift)?,
        None => stack_sources(deal, entry, cause)?,
    };
    let side = entry.to.as_player().or_else(|| entry.from.as_player());
    for (from, count) in sources
        .into_iter()
        .filter(|(_, count)| *count > Amount::ZERO)
    {
        let recovered = GoodsMove {
            from,
            to: entry.from.clone(),
            count: count.to_count(),
            reason: Id::literal(REVERSAL),
            ..entry.clone()
        };
        deal.push(
            side.as_ref().unwrap_or(player),
            DerivedBody::GoodsRecovered(recovered),
        );
    }
    Ok(())
}

/// An imported debt. What has been repaid of it since is given back.
fn forgive(deal: &mut Deal, debtor: &Id, entry: &GoodsMove) {
    let imported = Amount::from(entry.count);
    let owed = imported.min(-deal.held(&entry.from, &Asset::Item(entry.item.clone())));
    for (to, count) in [
        (entry.from.clone(), owed),
        (Account::player(debtor), imported - owed),
    ] {
        if count > Amount::ZERO {
            let recovered = GoodsMove {
                from: entry.to.clone(),
                to,
                count: count.to_count(),
                reason: Id::literal(REVERSAL),
                ..entry.clone()
            };
            deal.push(debtor, DerivedBody::GoodsRecovered(recovered));
        }
    }
}

fn instance_source(
    deal: &mut Deal,
    entry: &GoodsMove,
    instance: &Id,
    is_gift: bool,
) -> Result<Vec<(Account, Amount)>, Refusal> {
    let is_there = |deal: &Deal| {
        deal.place_of(instance)
            .is_some_and(|(_, holder)| *holder == entry.to)
    };
    if let Some(player) = entry.to.as_player() {
        deal.free(
            &player,
            |lot| lot.instance.as_ref() == Some(instance),
            is_there,
        );
    }
    if is_there(deal) {
        return Ok(vec![(entry.to.clone(), Amount::whole(1))]);
    }
    let (_, holder) = deal
        .place_of(instance)
        .ok_or_else(|| refuse::unknown_instance(instance))?;
    // A gift that has been used up is gone already.
    let was_free = entry.from.kind == AccountKind::System && is_gift;
    if was_free && holder.kind == AccountKind::System {
        return Ok(Vec::new());
    }
    Err(refuse::instance_moved(instance, &holder.owner))
}

fn stack_sources(
    deal: &mut Deal,
    entry: &GoodsMove,
    cause: &Id,
) -> Result<Vec<(Account, Amount)>, Refusal> {
    let GoodsMove { to, item, .. } = entry;
    let world = deal.world;
    let asset = Asset::Item(item.clone());
    let needed = Amount::from(entry.count);
    let is_enough = |deal: &Deal| deal.held(to, &asset) >= needed;
    match to.kind {
        AccountKind::Player => {}
        AccountKind::Group if !is_enough(deal) => {
            return Err(deal.too_little(to, &asset, needed, deal.held(to, &asset)));
        }
        _ => return Ok(vec![(to.clone(), needed)]),
    }
    let holder = known_player(world, &to.owner)?;
    for (id, open) in world.escrow.of(holder, List::Deliveries) {
        if matches!(&open.terms, Terms::Delivery(delivery) if delivery.cause == *cause && delivery.item == *item)
        {
            deal.close(id, open, Closure::Reversed);
        }
    }
    let is_wanted = |lot: &Lot| lot.item.as_ref() == Some(item) && lot.instance.is_none();
    deal.free(holder, is_wanted, is_enough);
    let held = deal.held(to, &asset).min(needed);
    Ok(vec![
        (to.clone(), held),
        (Account::debt_of(holder), needed - held),
    ])
}
