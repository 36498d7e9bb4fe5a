//! What each sim owns and has on the market, as far as the results have told.
//!
//! A request's result comes later, and in a `manual` world minutes of play later. So what a request needs is set
//! aside when it is sent, and no coin or item is offered twice.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount, Id,
    derived::{Derived, DerivedBody},
    input::Side,
    ledger::{AccountKind, Asset},
};

use crate::Seconds;

/// An event's second, and its number within that second. Events are stored in this order.
pub(crate) type Sequence = (Seconds, u32);

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Holdings {
    sims: BTreeMap<Id, Holder>,
    pending: BTreeMap<Sequence, Pending>,
    /// How many the sims' resting orders hold at each quote, less what other sims are about to take.
    depth: BTreeMap<Quote, i64>,
    /// The watched sims whose holdings have changed.
    changed: BTreeSet<Id>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Holder {
    /// What is neither in escrow nor set aside for a request.
    assets: BTreeMap<Asset, Amount>,
    /// By the id of the `order.placed`.
    pub orders: BTreeMap<Id, OpenOrder>,
    /// How many of its requests have no result yet.
    pub requests: usize,
    pub refused_at: Option<Seconds>,
    pub profession: Option<Id>,
    pub is_watched: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Quote {
    pub item: Id,
    pub is_ask: bool,
    pub price: Amount,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct OpenOrder {
    pub quote: Quote,
    pub left: u32,
}

/// A request that has no result yet.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pending {
    pub sim: Id,
    pub needs: Option<(Asset, Amount)>,
    /// The resting orders that it means to trade with.
    pub takes: Option<(Quote, u32)>,
}

impl Quote {
    pub(crate) fn new(side: Side, item: &Id, price: Amount) -> Self {
        Self {
            item: item.clone(),
            is_ask: side == Side::Sell,
            price,
        }
    }
}

impl Holder {
    pub(crate) fn has(&self, asset: &Asset) -> Amount {
        self.assets.get(asset).copied().unwrap_or_default()
    }

    pub(crate) fn add(&mut self, asset: &Asset, change: Amount) {
        match self.has(asset) + change {
            Amount::ZERO => self.assets.remove(asset),
            held => self.assets.insert(asset.clone(), held),
        };
    }

    pub(crate) fn has_items(&self) -> bool {
        matches!(self.assets.last_key_value(), Some((Asset::Item(_), _)))
    }
}

impl Holdings {
    pub(crate) fn of(&self, sim: &Id) -> Option<&Holder> {
        self.sims.get(sim)
    }

    /// Starts to follow a sim, if need be.
    pub(crate) fn follow(&mut self, sim: &Id) -> &mut Holder {
        self.sims.entry(sim.clone()).or_default()
    }

    pub(crate) fn forget(&mut self, sim: &Id) {
        let orders = self.sims.remove(sim).map(|holder| holder.orders);
        for order in orders.unwrap_or_default().into_values() {
            self.deepen(&order.quote, -i64::from(order.left));
        }
    }

    pub(crate) fn depth(&self, quote: &Quote) -> u32 {
        let depth = self.depth.get(quote).copied().unwrap_or(0);
        depth.clamp(0, u32::MAX.into()) as u32
    }

    pub(crate) fn take_changed(&mut self) -> BTreeSet<Id> {
        std::mem::take(&mut self.changed)
    }

    pub(crate) fn has_changed(&self) -> bool {
        !self.changed.is_empty()
    }

    pub(crate) fn set_aside(&mut self, sequence: Sequence, pending: Pending) {
        let holder = self.follow(&pending.sim);
        holder.requests += 1;
        if let Some((asset, amount)) = &pending.needs {
            holder.add(asset, -*amount);
        }
        if let Some((quote, count)) = &pending.takes {
            self.deepen(quote, -i64::from(*count));
        }
        self.pending.insert(sequence, pending);
    }

    /// Gives back what was set aside for the requests up to `last`. Their results say what really moved, and one
    /// that the gateway rejected has none.
    pub(crate) fn settle_through(&mut self, last: Sequence) {
        while let Some(first) = self.pending.first_entry()
            && *first.key() <= last
        {
            let pending = first.remove();
            if let Some((quote, count)) = &pending.takes {
                self.deepen(quote, i64::from(*count));
            }
            let Some(holder) = self.sims.get_mut(&pending.sim) else {
                continue;
            };
            holder.requests -= 1;
            if let Some((asset, amount)) = &pending.needs {
                holder.add(asset, *amount);
            }
        }
    }

    pub(crate) fn observe(&mut self, result: &Derived, now: Seconds) {
        for entry in result.body.moves(result.player.as_ref()) {
            for (account, change) in [(&entry.from, -entry.amount), (&entry.to, entry.amount)] {
                if account.kind == AccountKind::Player
                    && let Some(holder) = self.change(&account.owner)
                {
                    holder.add(&entry.asset, change);
                }
            }
        }
        let Some(sim) = &result.player else {
            return;
        };
        let (order, quote, left) = match &result.body {
            DerivedBody::OrderOpened(order) => {
                let quote = Quote::new(order.side, &order.item, order.price);
                (&order.order, quote, order.count.0)
            }
            DerivedBody::OrderFilled(order) => {
                let quote = Quote::new(order.side, &order.item, order.price);
                (&order.order, quote, order.left.0)
            }
            DerivedBody::OrderClosed(order) => {
                let quote = Quote::new(order.side, &order.item, order.price);
                (&order.order, quote, 0)
            }
            DerivedBody::RequestRefused(_) => {
                if let Some(holder) = self.change(sim) {
                    holder.refused_at = Some(now);
                }
                return;
            }
            _ => return,
        };
        let Some(holder) = self.change(sim) else {
            return;
        };
        let before = holder.orders.remove(order).map_or(0, |open| open.left);
        if left > 0 {
            let quote = quote.clone();
            holder
                .orders
                .insert(order.clone(), OpenOrder { quote, left });
        }
        self.deepen(&quote, i64::from(left) - i64::from(before));
    }

    fn change(&mut self, sim: &str) -> Option<&mut Holder> {
        let holder = self.sims.get_mut(sim)?;
        if holder.is_watched {
            self.changed.extend(sim.parse::<Id>().ok());
        }
        Some(holder)
    }

    fn deepen(&mut self, quote: &Quote, change: i64) {
        match self.depth.get(quote).unwrap_or(&0) + change {
            0 => self.depth.remove(quote),
            depth => self.depth.insert(quote.clone(), depth),
        };
    }
}
