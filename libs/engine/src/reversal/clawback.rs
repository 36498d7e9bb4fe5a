//! Which of a player's own events a clawback reverses. A refund of what is gone would make it free.

use tollgate_events::{
    Id,
    derived::Effect,
    input::{Bought, Part},
    ledger::{Account, AccountKind},
};
use tollgate_payout::view::Holdings;

/// Whether to reverse these parts of `input`. It is asked newest first, and `held` follows each that is reversed.
pub(super) fn reverses(held: &mut Holdings, player: &Id, input: &Id, parts: &[Part]) -> bool {
    let moves = || parts.iter().flat_map(|part| &part.of.moves);
    let goods = || parts.iter().flat_map(|part| &part.of.goods);
    let is_reversed = match parts.iter().find_map(|part| part.bought.as_ref()) {
        Some(Bought::Item { item, effect, .. }) => match effect {
            Effect::Slot => held.slots.contains(item),
            Effect::Booster | Effect::CooldownPass | Effect::TraitBoost | Effect::RevealToken => {
                held.orders.contains(input)
            }
            Effect::Exchange => moves()
                .filter(|entry| entry.to.kind == AccountKind::Player)
                .all(|entry| held.balances.get(&entry.currency) >= Some(&entry.amount)),
            Effect::Goods => {
                goods().all(|entry| held.items.get(&entry.item) >= Some(&entry.count.into()))
            }
            // A refund would make good the draws that were lost.
            Effect::Loot => false,
            // Only the game knows, and it is told to take the item away.
            Effect::Hook => true,
        },
        // Other players may work there.
        Some(Bought::Charter { .. }) => false,
        // A spend, a fine or an imported debt stands. So does a transfer or a trade, which may have paid an honest seller.
        None => is_income(player, parts),
    };
    for entry in moves().filter(|_| is_reversed) {
        let balance = held.balances.entry(entry.currency.clone()).or_default();
        if entry.from.kind == AccountKind::Player {
            *balance += entry.amount;
        }
        if entry.to.kind == AccountKind::Player && entry.to.owner == player.as_str() {
            *balance -= entry.amount;
        }
    }
    let own = Account::player(player);
    for entry in goods().filter(|_| is_reversed) {
        let count = held.items.entry(entry.item.clone()).or_default();
        if entry.from == own {
            *count += entry.count.into();
        }
        if entry.to == own {
            *count -= entry.count.into();
        }
    }
    is_reversed
}

/// Whether these parts of one input only gave to the player.
pub fn is_income(player: &Id, parts: &[Part]) -> bool {
    parts.iter().all(|part| part.bought.is_none())
        && !gives_back(parts)
        && !pays_others(player, parts)
}

pub(super) fn gives_back(parts: &[Part]) -> bool {
    parts.iter().any(Part::gives_back)
}

/// A transaction is undone whole, so one that also rewarded someone else is left for staff to choose.
fn pays_others(player: &Id, parts: &[Part]) -> bool {
    let own = Account::player(player);
    parts.iter().filter(|part| part.is_deal).any(|part| {
        let coins = part.of.moves.iter().map(|entry| &entry.to);
        let mut takers = coins.chain(part.of.goods.iter().map(|entry| &entry.to));
        takers.any(|to| *to != own)
    })
}
