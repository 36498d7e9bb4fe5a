//! What a player still has of what they bought. A clawback refunds only that.

use serde::{Deserialize, Serialize};
use tollgate_events::{Amount, Id, Map, Timestamp, input::ClockKind};

use super::player::debts;
use crate::state::World;

#[derive(Default, Serialize, Deserialize)]
pub struct Holdings {
    /// Of the wallet that they spend from, less its debts.
    pub balances: Map<Id, Amount>,
    /// The slot items that they own.
    pub slots: Vec<Id>,
    /// The ids of the orders whose timers have time left.
    pub timed_orders: Vec<Id>,
    pub reveal_tokens: u64,
}

impl Holdings {
    pub(super) fn new(world: &World, id: &Id, real_time: Timestamp) -> Self {
        let Some(player) = world.players.get(id) else {
            return Self::default();
        };
        let now = match world.clock_kind {
            ClockKind::Wall => real_time,
            ClockKind::Manual => world.latest_at,
        };
        let owed = debts(world, id)
            .into_iter()
            .map(|(currency, debt)| (currency, -debt));
        let mut balances = Map::<Id, Amount>::default();
        for (currency, amount) in world.currencies_of(&world.wallet_of(id)).chain(owed) {
            *balances.entry(currency.clone()).or_default() += amount;
        }
        let timers = player.holdings.timers.iter();
        Self {
            balances,
            slots: player.holdings.bought_slots.clone(),
            timed_orders: timers
                .flat_map(|(_, timer)| timer.orders_left(now).cloned())
                .collect(),
            reveal_tokens: player.holdings.reveal_tokens,
        }
    }
}
