//! What a player still has of what they bought. A clawback refunds only that.

use serde::{Deserialize, Serialize};
use tollgate_events::{Amount, Id, Map, Timestamp, ledger::Account};

use super::player::debts;
use crate::state::World;

#[derive(Default, Serialize, Deserialize)]
pub struct Holdings {
    /// As in their state. `None` for a player never seen.
    pub as_of: Option<Timestamp>,
    /// Of the wallet that they spend from, less its debts.
    pub balances: Map<Id, Amount>,
    /// In their inventory, or in escrow.
    pub items: Map<Id, Amount>,
    /// The slot items that they own.
    pub slots: Vec<Id>,
    /// The ids of the orders whose timers have time left, or whose tokens are not used.
    pub orders: Vec<Id>,
}

impl Holdings {
    pub(super) fn new(world: &World, id: &Id, real_time: Timestamp) -> Self {
        let Some(player) = world.players.get(id) else {
            return Self::default();
        };
        let now = player.as_of(world.clock_kind.now(world.clock, Some(real_time)));
        let owed = debts(world, id)
            .into_iter()
            .map(|(currency, debt)| (currency, -debt));
        let mut balances = Map::<Id, Amount>::default();
        for (currency, amount) in world.currencies_of(&world.wallet_of(id)).chain(owed) {
            *balances.entry(currency.clone()).or_default() += amount;
        }
        let mut items = Map::<Id, Amount>::default();
        for account in [Account::player(id), Account::escrow(id)] {
            for (item, count) in world.ledger.items_of(&account) {
                *items.entry(item.clone()).or_default() += count;
            }
        }
        let timers = player.holdings.timers.iter();
        Self {
            as_of: Some(now),
            balances,
            items,
            slots: player.holdings.bought_slots.clone(),
            orders: timers
                .flat_map(|(_, timer)| timer.orders_left(now))
                .chain(player.holdings.reveal_tokens.orders())
                .cloned()
                .collect(),
        }
    }
}
