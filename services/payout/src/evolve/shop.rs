use tollgate_events::{
    Id, Timestamp,
    derived::{Effect, Purchase},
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
        Effect::RevealToken => player.holdings.reveal_tokens += 1,
        Effect::Booster
        | Effect::CooldownPass
        | Effect::TraitBoost
        | Effect::Exchange
        | Effect::Hook => {}
    }
}
