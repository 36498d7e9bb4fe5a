use tollgate_events::{
    Count, Id, Timestamp,
    derived::{Effect, Purchase, Revocation},
};

use crate::state::{Player, Sold, World};

/// `order` is the id of the input that asked for it.
pub(super) fn fold_purchase(
    player: &mut Player,
    order: &Id,
    purchase: &Purchase,
    at: Timestamp,
    clock: Timestamp,
) {
    if let Some(until) = purchase.until {
        let timer = player.holdings.timers.or_default(&purchase.effect);
        timer.forget_old(clock, at);
        timer.add(order, purchase.level, at, until);
    }
    match purchase.effect {
        Effect::Slot => player.holdings.bought_slots.push(purchase.item.clone()),
        Effect::RevealToken => player
            .holdings
            .reveal_tokens
            .add(order, Count::or_one(purchase.count)),
        Effect::Booster
        | Effect::CooldownPass
        | Effect::TraitBoost
        | Effect::Exchange
        | Effect::Goods
        | Effect::Loot
        | Effect::Hook => {}
    }
}

pub(super) fn fold_revocation(player: &mut Player, revoked: &Revocation, at: Timestamp) {
    let holdings = &mut *player.holdings;
    match revoked.effect {
        Effect::Slot => holdings.bought_slots.retain(|item| *item != revoked.item),
        Effect::RevealToken => holdings.reveal_tokens.take_back(&revoked.order),
        Effect::Booster | Effect::CooldownPass | Effect::TraitBoost => {
            let timer = holdings.timers.or_default(&revoked.effect);
            timer.take_back(&revoked.order, at);
            // Their state is read as of their own time, and must not show the timer as running.
            player.time = player.time.max(Some(at));
            player.last_arrived = player.last_arrived.max(at);
        }
        Effect::Exchange | Effect::Goods | Effect::Loot | Effect::Hook => {}
    }
}

pub(super) fn count_purchase(world: &mut World, number: usize, purchase: &Purchase, at: Timestamp) {
    let day = world.day_of(at);
    tally(world, number, &purchase.item, |sold| {
        sold.add(day, Count::or_one(purchase.count))
    });
}

pub(super) fn count_revocation(
    world: &mut World,
    number: usize,
    revoked: &Revocation,
    at: Timestamp,
) {
    let day = world.day_of(at);
    tally(world, number, &revoked.item, |sold| {
        sold.take_back(day, Count::or_one(revoked.count))
    });
}

/// Only while the book has a stock or a limit for it, so that one which is set later starts from nothing.
fn tally(world: &mut World, number: usize, id: &Id, change: impl Fn(&mut Sold)) {
    let Some(ware) = world.rules.ware(id) else {
        return;
    };
    if ware.stock().is_set() {
        change(world.sold.entry(id.clone()).or_default());
    }
    if ware.limit().is_set() {
        change(world.players[number].holdings.bought.or_default(id));
    }
}
