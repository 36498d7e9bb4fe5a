//! What follows whenever goods reach an inventory: they repay a debt, or wait for the game that keeps them.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Amount, Id, Map, Set,
    derived::{Closure, DeliveryOpened, DerivedBody, Refusal, refuse},
    input::{Event, Input},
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
    if world.rules.is_held_by_game(item) && is_full(world, player) {
        return Err(refuse::too_many_open(
            limits::DELIVERIES,
            "deliveries for a player",
        ));
    }
    Ok(())
}

/// As [`check_room`], for all that a loot table may give.
pub(super) fn check_room_for_loot(world: &World, player: &Id, table: &Id) -> Result<(), Refusal> {
    let entries = world.rules.loot[table].entries.values();
    let mut items = entries.flat_map(|entry| entry.reward.items.keys());
    match is_full(world, player) {
        true => items.try_for_each(|item| check_room(world, player, item)),
        false => Ok(()),
    }
}

fn is_full(world: &World, player: &Id) -> bool {
    world.escrow.count_of(player, List::Deliveries) >= limits::DELIVERIES as usize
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
    let mut names = Names::new(deal);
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
                delivery: names.next(deal.world, &player, item),
                item: item.clone(),
                count: deal.held(&inventory, &asset).to_count(),
            };
            deal.push(&player, DerivedBody::DeliveryOpened(opened));
        }
    }
}

/// Ids for deliveries. A fork or an export gives a strike another id, and a confirmation must still find its delivery.
struct Names {
    /// By player and item: the order, hold or offer that gave it back.
    returned_by: Map<(Id, Id), Id>,
    /// The stem for all others.
    cause: Id,
    /// The last number after each stem.
    numbers: Map<Id, u64>,
    taken: Set<Id>,
}

impl Names {
    fn new(deal: &Deal) -> Self {
        let mut returned_by = Map::default();
        let mut taken = Set::default();
        for (player, body) in &deal.events {
            let closed = match body {
                DerivedBody::OrderClosed(closed) => &closed.order,
                DerivedBody::HoldClosed(closed) => &closed.hold,
                DerivedBody::OfferClosed(closed) => &closed.offer,
                DerivedBody::DeliveryOpened(opened) => {
                    taken.insert(opened.delivery.clone());
                    continue;
                }
                _ => continue,
            };
            for entry in body.goods_moves(player.as_ref()) {
                let owner = entry.to.as_player();
                returned_by.extend(owner.map(|owner| ((owner, entry.item), closed.clone())));
            }
        }
        let cause = match deal.event.body {
            Input::RulesPublished(_) => {
                made_id(&Id::literal("rules"), deal.world.rules_version.into())
            }
            _ => deal.event.lasting_id(),
        };
        Self {
            returned_by,
            cause,
            numbers: Map::default(),
            taken,
        }
    }

    fn next(&mut self, world: &World, player: &Id, item: &Id) -> Id {
        let returned_by = self.returned_by.get(&(player.clone(), item.clone()));
        let stem = returned_by.unwrap_or(&self.cause);
        let number = self.numbers.entry(stem.clone()).or_default();
        loop {
            *number += 1;
            let id = made_id(stem, *number);
            if world.escrow.get(&id).is_none() && self.taken.insert(id.clone()) {
                return id;
            }
        }
    }
}
