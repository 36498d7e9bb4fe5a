//! Which of a player's own events a clawback reverses. A refund of what is gone would make it free.

use tollgate_events::{
    Id,
    derived::Effect,
    input::{Bought, Part},
    ledger::AccountKind,
};
use tollgate_payout::view::Holdings;

/// Whether to reverse these parts of `input`. It is asked newest first, and `held` follows each that is reversed.
pub(super) fn reverses(held: &mut Holdings, input: &Id, parts: &[Part]) -> bool {
    let moves = || {
        parts.iter().flat_map(|part| {
            part.of
                .moves
                .iter()
                .map(move |entry| (&part.of.player, entry))
        })
    };
    let is_reversed = match parts.iter().find_map(|part| part.bought.as_ref()) {
        Some(Bought::Item { item, effect, .. }) => match effect {
            Effect::Slot => held.slots.contains(item),
            Effect::Booster | Effect::CooldownPass | Effect::TraitBoost | Effect::RevealToken => {
                held.orders.contains(input)
            }
            Effect::Exchange => moves()
                .filter(|(_, entry)| entry.to.kind == AccountKind::Player)
                .all(|(_, entry)| held.balances.get(&entry.currency) >= Some(&entry.amount)),
            Effect::Goods => {
                let mut goods = parts.iter().flat_map(|part| &part.of.goods);
                goods.all(|entry| held.items.get(&entry.item) >= Some(&entry.count.into()))
            }
            // Only the game knows, and it is told to take the item away.
            Effect::Hook => true,
        },
        // Other players may work there.
        Some(Bought::Charter { .. }) => false,
        // A spend, a fine or an imported debt stands. So does a transfer or a trade, which may have paid an honest seller.
        None => !gives_back(parts),
    };
    for (player, entry) in moves().filter(|_| is_reversed) {
        let balance = held.balances.entry(entry.currency.clone()).or_default();
        if entry.from.kind == AccountKind::Player {
            *balance += entry.amount;
        }
        if entry.to.kind == AccountKind::Player && entry.to.owner == player.as_str() {
            *balance -= entry.amount;
        }
    }
    for part in parts.iter().filter(|_| is_reversed) {
        let own = Some(part.of.player.clone());
        for entry in &part.of.goods {
            let count = held.items.entry(entry.item.clone()).or_default();
            if entry.from.as_player() == own {
                *count += entry.count.into();
            }
            if entry.to.as_player() == own {
                *count -= entry.count.into();
            }
        }
    }
    is_reversed
}

pub(super) fn gives_back(parts: &[Part]) -> bool {
    parts.iter().any(Part::gives_back)
}
