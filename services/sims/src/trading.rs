//! The requests by which a sim gets, spends and trades. None asks for more than the sim has.

use tollgate_events::{
    Amount, Count, Id,
    input::{Coins, Input, MarketOrder, Order, OrderChoice, RequestedMove, Side, Transaction},
    ledger::{Asset, Party, PartyKind},
    limits,
};

use crate::{
    MINUTE_S, Seconds,
    holdings::{OpenOrder, Quote},
    link::EconomyLink,
};

/// After a refusal a sim asks for nothing this long, or a frozen one would ask without end.
const BACK_OFF_S: Seconds = 10 * MINUTE_S;
/// An order that was meant to trade at once rests this long, if someone else got there first.
const TAKER_RESTS_S: u32 = 60;
const PURSE: Id = Id::literal("sim_purse");
const SUPPLIES: Id = Id::literal("supplies");

impl EconomyLink {
    /// The coins that a sim is free to spend.
    pub(crate) fn balance(&self, sim: &Id) -> Amount {
        let holder = self.holdings.of(sim);
        holder.map_or(Amount::ZERO, |holder| holder.has(&self.coins()))
    }

    pub(crate) fn set_balance(&mut self, sim: &Id, balance: Amount) {
        let change = balance - self.balance(sim);
        let coins = self.coins();
        self.holdings.follow(sim).add(&coins, change);
    }

    /// How many of an item a sim is free to use or sell.
    pub(crate) fn count(&self, sim: &Id, item: &Id) -> u32 {
        let item = Asset::Item(item.clone());
        let held = self.holdings.of(sim).map(|holder| holder.has(&item));
        held.unwrap_or_default().units().clamp(0, u32::MAX.into()) as u32
    }

    /// A sim's resting orders, each with its id.
    pub(crate) fn orders(&self, sim: &Id) -> impl Iterator<Item = (&Id, &OpenOrder)> + use<'_> {
        let holder = self.holdings.of(sim);
        holder.into_iter().flat_map(|holder| &holder.orders)
    }

    /// How many the sims' resting orders hold on one side, at just this price.
    pub(crate) fn depth(&self, side: Side, item: &Id, price: Amount) -> u32 {
        self.holdings.depth(&Quote::new(side, item, price))
    }

    /// Whether any of a sim's requests has no result yet.
    pub(crate) fn is_waiting(&self, sim: &Id) -> bool {
        let holder = self.holdings.of(sim);
        holder.is_some_and(|holder| holder.requests > 0)
    }

    pub(crate) fn was_just_refused(&self, sim: &Id) -> bool {
        let refused_at = self.holdings.of(sim).and_then(|holder| holder.refused_at);
        refused_at.is_some_and(|at| self.now() < at + BACK_OFF_S)
    }

    pub(crate) fn grant_purse(&mut self, sim: &Id, amount: Amount) {
        let purse = Coins {
            amount,
            reason: PURSE,
            currency: None,
        };
        if amount > Amount::ZERO {
            self.request(sim, Input::CoinsGranted(purse), None, None);
        }
    }

    /// Pays a sink, if the sim can afford to.
    pub(crate) fn spend(&mut self, sim: &Id, amount: Amount, reason: &'static str) -> bool {
        if amount <= Amount::ZERO || amount > self.balance(sim) {
            return false;
        }
        let spend = Input::CoinsSpent(Coins {
            amount,
            reason: Id::literal(reason),
            currency: None,
        });
        self.request(sim, spend, Some((self.coins(), amount)), None);
        true
    }

    /// Buys up to `most` from the book's shop, which asks `cost` for each. Returns how many.
    pub(crate) fn buy_wholesale(&mut self, sim: &Id, item: &Id, most: u32, cost: Amount) -> u32 {
        let count = affordable(self.balance(sim), cost, most.min(limits::COUNT));
        let order = Input::ShopOrdered(Order {
            item: item.clone(),
            level: None,
            count: Some(Count(count)),
        });
        if count > 0 {
            self.request(sim, order, Some((self.coins(), cost.times(count))), None);
        }
        count
    }

    /// Places an order for up to `most`, which rests until it is filled. Returns how many.
    pub(crate) fn offer(
        &mut self,
        sim: &Id,
        side: Side,
        item: &Id,
        most: u32,
        price: Amount,
    ) -> u32 {
        self.place(sim, Quote::new(side, item, price), most, false)
    }

    /// Trades up to `most` with the sims' resting orders at `price`, and no more than they hold. Returns how many.
    pub(crate) fn take(
        &mut self,
        sim: &Id,
        side: Side,
        item: &Id,
        most: u32,
        price: Amount,
    ) -> u32 {
        self.place(sim, Quote::new(side, item, price), most, true)
    }

    pub(crate) fn cancel(&mut self, sim: &Id, order: Id) {
        self.request(
            sim,
            Input::OrderCancelled(OrderChoice { order }),
            None,
            None,
        );
    }

    /// Takes all that a sim has of an item out of the economy, to be used up. Returns how many.
    pub(crate) fn use_up(&mut self, sim: &Id, item: &Id) -> u32 {
        let count = self.count(sim, item).min(limits::COUNT);
        if count == 0 {
            return 0;
        }
        let amount = Count(count).into();
        let party = |kind, owner| Party { kind, owner };
        let used = Input::TransactionRequested(Transaction {
            reason: SUPPLIES,
            moves: vec![RequestedMove {
                from: party(PartyKind::Player, sim.clone()),
                to: party(PartyKind::System, SUPPLIES),
                amount,
                item: Some(item.clone()),
                currency: None,
                instance: None,
                properties: None,
            }],
        });
        self.request(sim, used, Some((Asset::Item(item.clone()), amount)), None);
        count
    }

    fn place(&mut self, sim: &Id, quote: Quote, most: u32, is_taker: bool) -> u32 {
        let holder = self.holdings.of(sim);
        // Any request without a result may turn out to be an open order.
        let open = holder.map_or(0, |holder| holder.orders.len() + holder.requests);
        let opposite = Quote {
            is_ask: !quote.is_ask,
            ..quote.clone()
        };
        let Quote { item, price, .. } = quote;
        let mut most = most.min(limits::COUNT);
        if is_taker {
            most = most.min(self.holdings.depth(&opposite));
        }
        let (side, count, needs) = if quote.is_ask {
            let count = most.min(self.count(sim, &item));
            let goods = (Asset::Item(item.clone()), Count(count).into());
            (Side::Sell, count, goods)
        } else {
            let count = affordable(self.balance(sim), price, most);
            (Side::Buy, count, (self.coins(), price.times(count)))
        };
        if count == 0 || open >= self.book().max_open_orders {
            return 0;
        }
        let order = Input::OrderPlaced(Box::new(MarketOrder {
            side,
            item,
            count: Count(count),
            price,
            currency: None,
            duration_s: is_taker.then_some(Count(TAKER_RESTS_S)),
        }));
        let takes = is_taker.then_some((opposite, count));
        self.request(sim, order, Some(needs), takes);
        count
    }

    fn coins(&self) -> Asset {
        Asset::Currency(self.currency().clone())
    }
}

/// How many of `wanted` these coins buy.
pub(crate) fn affordable(coins: Amount, price: Amount, wanted: u32) -> u32 {
    let most = coins.millionths().checked_div(price.millionths());
    most.map_or(wanted, |most| most.clamp(0, wanted.into()) as u32)
}
