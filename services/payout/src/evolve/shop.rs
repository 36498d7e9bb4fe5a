use tollgate_events::{
    Count, Id, Timestamp,
    derived::{Effect, Purchase, Revocation},
};

use crate::state::Player;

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
        Effect::Exchange | Effect::Hook => {}
    }
}
