//! What an event's moves change beside the balances.

use tollgate_collections::place_or_new;
use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Timestamp,
    derived::{BareDerived, DerivedBody, TransactionApplied},
    input::{Event, Input},
    ledger::{AccountKind, Asset, Move},
};

use crate::{decide::sender_of, state::World};

/// `moves` are `derived`'s, and have been posted.
pub(super) fn fold(
    world: &mut World,
    derived: &BareDerived,
    moves: &[Move],
) -> Result<(), Impossible> {
    let mut has_goods = false;
    for entry in moves {
        let is_item = matches!(entry.asset, Asset::Item(_));
        has_goods |= is_item;
        // A wallet stays, since reads list each currency that it has held.
        if is_item || matches!(entry.from.kind, AccountKind::Escrow | AccountKind::Group) {
            world.ledger.forget_emptied(std::slice::from_ref(entry));
        }
        // A grant may be the first that is heard of a player.
        if matches!(derived.body, DerivedBody::TransactionApplied(_))
            && let Some(player) = entry.to.as_player()
        {
            world
                .boards
                .note_change(place_or_new(&mut world.players, &player));
        }
    }
    if has_goods {
        for entry in derived.body.goods_moves(derived.player.as_ref()) {
            world.instances.follow(&entry, derived.at)?;
            world.debtors.extend(entry.from.debtor());
        }
    }
    Ok(())
}

/// What counts against the daily limit on transfers. A charge is the game's doing, and does not.
pub(super) fn count_sent(
    world: &mut World,
    event: &Event,
    applied: &TransactionApplied,
    at: Timestamp,
) {
    if matches!(event.body, Input::DayBegan(_) | Input::ArrearsPaid(_)) {
        return;
    }
    let day = world.day_of(at);
    for entry in &applied.moves {
        if let Some(player) = sender_of(entry).and_then(|id| world.players.get_mut(&id)) {
            player
                .holdings
                .sent
                .or_default(&entry.currency)
                .add(day, entry.amount);
        }
    }
}
