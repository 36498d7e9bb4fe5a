//! Where the traced coins and items are, after each input.

use tollgate_events::{
    Amount, Id, Map, Set,
    ledger::{Account, AccountKind},
};

use super::{
    FlowKind, Leg, Prices, Stuff, Why,
    leg::{is_holder, is_of_family},
    parcels::{Parcels, Taint},
};

/// The most moves of traced coins and items in one trace, sources included. All that the tracer keeps grows with them.
pub const MAX_MOVES: usize = 200_000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "this trace has more than {MAX_MOVES} moves, which is the limit; trace fewer events, with `from` and `to`"
)]
pub struct TooLarge;

/// Takes a world's moves in order, from the first source on, as an [`Eraser`](super::Eraser) leaves them.
pub struct Tracer {
    pub(super) prices: Prices,
    pub(super) purses: Map<(Account, Stuff), Purse>,
    pub(super) hops: Map<Account, u32>,
    pub(super) origins: Set<Account>,
    /// With the first cause of each.
    pub(super) flows: Map<(Account, Account, Stuff, FlowKind), (Amount, Id)>,
    pub(super) deals: Vec<Deal>,
    /// By giver and taker: what a reversal may move back.
    pub(super) routes: Map<(Account, Account, Stuff), Route>,
    /// What clawbacks have taken, by holder and origin.
    pub(super) clawed: Map<(Account, Account, Stuff), Amount>,
    /// The events that moved anything traced. The reversal of any other moves none of it.
    pub(super) causes: Map<Id, Role>,
    /// A shared wallet, and the players who pay through it.
    pub(super) sharers: Set<Account>,
    moves: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Source,
    Move,
}

/// One account's part of one currency or item.
#[derive(Default)]
pub(super) struct Purse {
    pub came: Amount,
    pub passed_on: Amount,
    pub held: Parcels,
    /// What a company owes the player, which they cannot give away yet.
    pub wages: Parcels,
    /// By the sink, which may take fees.
    pub sunk: Map<Account, Parcels>,
    pub sold_to_the_shop: Amount,
    /// What the source's reversal took.
    pub reversed: Parcels,
    /// What it took besides, less what clawbacks have repaid.
    pub shortfall: Amount,
    /// What the input at hand has repaid of that, and has not gone to a debt.
    pub made_good: Amount,
    /// What clawbacks took.
    pub seized: Parcels,
}

/// Traced coins or items that were given for fair value. They are followed no further.
pub(super) struct Deal {
    pub giver: Account,
    pub taker: Account,
    pub stuff: Stuff,
    pub taint: Taint,
    pub amount: Amount,
    pub cause: Id,
    /// They were items, and the coins that they fetched are followed.
    pub is_sale: bool,
    /// A reversal gave some of it back.
    pub is_undone: bool,
}

#[derive(Default)]
pub(super) struct Route {
    pub passed: Amount,
    pub deals: Vec<usize>,
    /// What a reversal made the taker give back of their own, since they had passed it on.
    pub advanced: Amount,
}

impl Tracer {
    pub fn new(prices: Prices) -> Self {
        Self {
            prices,
            purses: Map::default(),
            hops: Map::default(),
            origins: Set::default(),
            flows: Map::default(),
            deals: Vec::new(),
            routes: Map::default(),
            clawed: Map::default(),
            causes: Map::default(),
            sharers: Set::default(),
            moves: 0,
        }
    }

    /// The accounts that anything traced has reached. A move that names none of them, or their debts, changes nothing.
    pub fn reached(&self) -> impl Iterator<Item = &Account> {
        self.hops.keys()
    }

    /// Takes the moves of one input.
    pub fn take(&mut self, legs: &[Leg]) -> Result<(), TooLarge> {
        // A sale to the shop has its coins and its items in events of their own.
        let is_sale = |leg: &Leg| [&leg.from, &leg.to].into_iter().any(is_till);
        for legs in legs.chunk_by(|a, b| a.event == b.event || (is_sale(a) && is_sale(b))) {
            self.take_event(legs);
            if self.moves > MAX_MOVES {
                return Err(TooLarge);
            }
        }
        let clawbacks = legs.iter().filter(|leg| leg.why == Why::Clawback);
        clawbacks.for_each(|leg| self.free_repayments(leg));
        Ok(())
    }

    fn take_event(&mut self, legs: &[Leg]) {
        let mut plain = Vec::new();
        let mut fees = Vec::new();
        for leg in legs {
            match &leg.why {
                Why::Source => self.begin(leg),
                Why::Clawback => self.claw_back(leg),
                Why::Reversal(undone) => self.reverse(leg, undone.as_ref()),
                // The eraser takes these out, with what they undo.
                Why::Returned(_) | Why::Restored => {}
                _ if leg.from.kind == AccountKind::Company => self.pay_wages(leg),
                _ if self.is_repaid_by_a_clawback(leg) => self.repay(leg),
                _ if is_fee(&leg.to) => fees.push(leg),
                _ => plain.push(leg),
            }
        }
        if plain.iter().any(|leg| self.holds(&leg.giver(), &leg.stuff)) {
            self.exchange(&plain);
        }
        // Last, so that whoever is paid gets all that is traced, and a seller's fee comes out of the price.
        for leg in fees {
            self.give(leg, leg.amount, FlowKind::Fee);
        }
    }

    /// A source is to be reversed, so whoever paid it keeps what they had.
    fn begin(&mut self, leg: &Leg) {
        let origin = leg.taker();
        if !is_holder(&origin) || leg.amount == Amount::ZERO {
            return;
        }
        self.origins.insert(origin.clone());
        self.hops.insert(origin.clone(), 0);
        self.causes.insert(leg.cause.clone(), Role::Source);
        let taint = Taint {
            origin: origin.clone(),
            sale: None,
        };
        let parcels = Parcels::one(taint, leg.amount);
        self.note(leg, &parcels, FlowKind::Source);
        let purse = self.purse(&origin, &leg.stuff);
        purse.came += leg.amount;
        match leg.to.kind {
            AccountKind::Company => purse.wages.add(parcels),
            _ => purse.held.add(parcels),
        }
    }

    fn pay_wages(&mut self, leg: &Leg) {
        if let Some(purse) = self.purses.get_mut(&(leg.taker(), leg.stuff.clone())) {
            let paid = purse.wages.take(leg.amount);
            purse.held.add(paid);
        }
    }

    /// Moves what is traced of `amount` along `leg`, for nothing in return. Gives how much that was.
    pub(super) fn give(&mut self, leg: &Leg, amount: Amount, kind: FlowKind) -> Amount {
        let giver = leg.giver();
        let taker = leg.taker();
        if giver == taker {
            return Amount::ZERO;
        }
        let parcels = self.draw(&giver, &leg.stuff, amount);
        let total = parcels.total();
        if parcels.is_empty() {
            return total;
        }
        if !is_holder(&taker) {
            let kind = match is_fee(&taker) {
                true => FlowKind::Fee,
                false => FlowKind::Spent,
            };
            self.note(leg, &parcels, kind);
            let sunk = &mut self.purse(&giver, &leg.stuff).sunk;
            sunk.entry(taker).or_default().add(parcels);
            return total;
        }
        if leg.why == Why::Pooling {
            self.sharers.extend([giver.clone(), taker.clone()]);
        }
        self.route(&giver, &taker, &leg.stuff).passed += total;
        self.pass(leg, parcels, kind);
        total
    }

    /// For parcels that have been taken from the giver.
    pub(super) fn pass(&mut self, leg: &Leg, parcels: Parcels, kind: FlowKind) {
        if !parcels.is_empty() {
            self.purse(&leg.giver(), &leg.stuff).passed_on += parcels.total();
            self.receive(leg, parcels, kind);
        }
    }

    pub(super) fn receive(&mut self, leg: &Leg, parcels: Parcels, kind: FlowKind) {
        self.note(leg, &parcels, kind);
        let hop = self.hops.get(&leg.giver()).map_or(0, |hop| hop + 1);
        self.hops.entry(leg.taker()).or_insert(hop);
        let purse = self.purse(&leg.taker(), &leg.stuff);
        purse.came += parcels.total();
        purse.held.add(parcels);
    }

    /// Ends the trail of `parcels`, which have been taken from the giver. Gives the place of the first of their deals.
    pub(super) fn deal(&mut self, leg: &Leg, parcels: &Parcels, is_sale: bool) -> usize {
        let first = self.deals.len();
        for (taint, amount) in parcels.iter() {
            let place = self.deals.len();
            let route = self.route(&leg.giver(), &leg.taker(), &leg.stuff);
            route.deals.push(place);
            self.deals.push(Deal {
                giver: leg.giver(),
                taker: leg.taker(),
                stuff: leg.stuff.clone(),
                taint: taint.clone(),
                amount: *amount,
                cause: leg.cause.clone(),
                is_sale,
                is_undone: false,
            });
        }
        first
    }

    /// Counts a move, and adds it to the graph.
    pub(super) fn note(&mut self, leg: &Leg, parcels: &Parcels, kind: FlowKind) {
        if parcels.is_empty() {
            return;
        }
        self.count(parcels.len());
        self.causes.entry(leg.cause.clone()).or_insert(Role::Move);
        let flow = (leg.giver(), leg.taker(), leg.stuff.clone(), kind);
        let first = || (Amount::ZERO, leg.cause.clone());
        self.flows.entry(flow).or_insert_with(first).0 += parcels.total();
    }

    pub(super) fn count(&mut self, moves: usize) {
        self.moves += moves;
    }

    fn holds(&self, account: &Account, stuff: &Stuff) -> bool {
        let purse = self.purses.get(&(account.clone(), stuff.clone()));
        purse.is_some_and(|purse| !purse.held.is_empty())
    }

    pub(super) fn draw(&mut self, account: &Account, stuff: &Stuff, most: Amount) -> Parcels {
        let purse = self.purses.get_mut(&(account.clone(), stuff.clone()));
        purse.map(|purse| purse.held.take(most)).unwrap_or_default()
    }

    pub(super) fn purse(&mut self, account: &Account, stuff: &Stuff) -> &mut Purse {
        let key = (account.clone(), stuff.clone());
        self.purses.entry(key).or_default()
    }

    pub(super) fn route(&mut self, giver: &Account, taker: &Account, stuff: &Stuff) -> &mut Route {
        let key = (giver.clone(), taker.clone(), stuff.clone());
        self.routes.entry(key).or_default()
    }
}

pub(super) fn is_fee(account: &Account) -> bool {
    is_of_family(account, "fee:")
}

/// Whether it is where the shop buys an item from players.
pub(super) fn is_till(account: &Account) -> bool {
    is_of_family(account, "sale:")
}
