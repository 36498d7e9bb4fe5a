//! What follows whenever goods reach an inventory: they repay a debt, or wait for the game that keeps them.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Amount, Id,
    derived::{Closure, DeliveryOpened, DerivedBody, Refusal, refuse},
    input::Event,
    ledger::{Account, Asset, GoodsMove},
    limits,
};

use super::{deal::Deal, lots::made_id};
use crate::{
    rules::Rules,
    state::{World, escrow::List},
};

pub(super) fn confirm(deal: &mut Deal, id: &Id) -> Result<(), Refusal> {
    let open = deal.find_own(id, List::Deliveries)?;
    deal.close(id, open, Closure::Delivered);
    Ok(())
}

/// A game that confirms nothing must not fill the memory.
pub(super) fn check_room(world: &World, player: &Id, item: &Id) -> Result<(), Refusal> {
    if world.rules.is_held_by_game(item)
        && world.escrow.count_of(player, List::Deliveries) >= limits::DELIVERIES as usize
    {
        return Err(refuse::too_many_open(
            limits::DELIVERIES,
            "deliveries for a player",
        ));
    }
    Ok(())
}

/// `decided`, and what follows for the goods that it leaves in inventories. `rules` are those in force after it.
pub(super) fn follow(world: &World, rules: &Rules, event: &Event, decided: Addressed) -> Addressed {
    let may_follow =
        |entry: &GoodsMove| !world.debtors.is_empty() || rules.is_held_by_game(&entry.item);
    let mut moves = decided
        .iter()
        .flat_map(|(player, body)| body.goods_moves(player.as_ref()));
    if !moves.any(|entry| may_follow(&entry)) {
        return decided;
    }
    let mut deal = Deal::after(world, event, decided);
    let touched = deal.touched();
    settle(&mut deal, rules, touched);
    deal.events
}

/// Where a new book hands an item over to the game, what players have of it must be delivered.
pub(super) fn under_new_book(deal: &mut Deal, rules: &Rules) {
    let world = deal.world;
    let mut held = Vec::new();
    for (asset, balances) in world.ledger.assets() {
        if matches!(&asset, Asset::Item(item) if rules.is_held_by_game(item) && !world.rules.is_held_by_game(item))
        {
            held.extend(
                balances
                    .keys()
                    .filter_map(|account| Some((account.as_player()?, asset.clone()))),
            );
        }
    }
    settle(deal, rules, held);
}

pub(super) fn settle(deal: &mut Deal, rules: &Rules, holdings: Vec<(Id, Asset)>) {
    let world = deal.world;
    let opened = deal
        .events
        .iter()
        .filter(|(_, body)| matches!(body, DerivedBody::DeliveryOpened(_)));
    let cause = &deal.event.id;
    let ids = (1..).map(|number| made_id(cause, number));
    let mut unused = ids
        .filter(|id| world.escrow.get(id).is_none())
        .skip(opened.count());
    for (player, asset) in holdings {
        let Asset::Item(item) = &asset else { continue };
        let inventory = Account::player(&player);
        let debt = Account::debt_of(&player);
        // Each runs again only for more than one move can hold.
        while let repaid = deal.held(&inventory, &asset).min(-deal.held(&debt, &asset))
            && repaid > Amount::ZERO
        {
            let entry = GoodsMove {
                from: inventory.clone(),
                to: debt.clone(),
                item: item.clone(),
                count: repaid.to_count(),
                instance: None,
                reason: Id::literal("repayment"),
            };
            deal.push(&player, DerivedBody::GoodsRecovered(entry));
        }
        while rules.is_held_by_game(item) && deal.held(&inventory, &asset) > Amount::ZERO {
            let opened = DeliveryOpened {
                delivery: unused.next().expect("there is no end to them"),
                item: item.clone(),
                count: deal.held(&inventory, &asset).to_count(),
            };
            deal.push(&player, DerivedBody::DeliveryOpened(opened));
        }
    }
}
