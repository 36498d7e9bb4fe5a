//! The moves that staff cause. None may taint someone whom the traced coins never reached.

use tollgate_events::{
    Amount, Id,
    ledger::{Account, AccountKind},
};

use super::{
    FlowKind, Leg, Tracer,
    leg::is_holder,
    parcels::{Parcels, Taint},
    tracer::{Role, is_fee},
};

impl Tracer {
    pub(super) fn claw_back(&mut self, leg: &Leg) {
        let holder = leg.giver();
        let origin = leg.taker();
        if !self.origins.contains(&origin) {
            // Another trace's clawback has moved them, as any transfer would.
            self.give(leg, leg.amount, FlowKind::Passed);
            return;
        }
        self.count(1);
        let key = (holder.clone(), origin.clone(), leg.stuff.clone());
        *self.clawed.entry(key).or_default() += leg.amount;
        if let Some(purse) = self.purses.get_mut(&(holder, leg.stuff.clone())) {
            let mut seized = (purse.held).take_if(leg.amount, |taint| taint.origin == origin);
            // A trace that was made apart may have taken another origin's for this one's.
            seized.add(purse.held.take(leg.amount - seized.total()));
            purse.seized.add(seized);
        }
        self.make_good(leg);
    }

    /// One source's reversal may have taken what another paid, in place of what was gone. A clawback gives that back.
    fn make_good(&mut self, leg: &Leg) {
        if let Some(purse) = self.purses.get_mut(&(leg.taker(), leg.stuff.clone())) {
            let repaid = leg.amount.min(purse.shortfall);
            purse.shortfall -= repaid;
            purse.made_good += repaid;
            purse.held.add(purse.reversed.take(leg.amount - repaid));
        }
    }

    pub(super) fn is_repaid_by_a_clawback(&self, leg: &Leg) -> bool {
        let purse = || self.purses.get(&(leg.giver(), leg.stuff.clone()));
        leg.to.debtor().is_some() && purse().is_some_and(|purse| purse.made_good > Amount::ZERO)
    }

    /// The debt that a reversal left is paid out of the clawback, and not out of what is still traced.
    pub(super) fn repay(&mut self, leg: &Leg) {
        let purse = self.purse(&leg.giver(), &leg.stuff);
        let covered = leg.amount.min(purse.made_good);
        purse.made_good -= covered;
        self.give(leg, leg.amount - covered, FlowKind::Spent);
    }

    /// Where another source had paid that debt already, the clawback gives that back too.
    pub(super) fn free_repayments(&mut self, clawback: &Leg) {
        if let Some(purse) = self
            .purses
            .get_mut(&(clawback.taker(), clawback.stuff.clone()))
        {
            let left = std::mem::take(&mut purse.made_good);
            let mut debts = purse
                .sunk
                .iter_mut()
                .filter(|(sink, _)| sink.debtor().is_some());
            if let Some((_, repaid)) = debts.next() {
                purse.held.add(repaid.take(left));
            }
        }
    }

    pub(super) fn reverse(&mut self, leg: &Leg, undone: Option<&Id>) {
        match self.role(undone, &leg.taker(), &leg.giver(), leg) {
            Some(Role::Source) => self.reverse_source(leg),
            Some(Role::Move) if is_holder(&leg.giver()) => self.move_back(leg, undone),
            Some(Role::Move) => self.refund(leg),
            None => {}
        }
    }

    /// What the undone event was to this trace. It moved `leg`'s coins or items `from` one account `to` another.
    fn role(&self, undone: Option<&Id>, from: &Account, to: &Account, leg: &Leg) -> Option<Role> {
        if let Some(id) = undone {
            return self.causes.get(id).copied();
        }
        let flow = (
            from.clone(),
            to.clone(),
            leg.stuff.clone(),
            FlowKind::Source,
        );
        Some(match self.flows.contains_key(&flow) {
            true => Role::Source,
            false => Role::Move,
        })
    }

    fn reverse_source(&mut self, leg: &Leg) {
        let holder = leg.giver();
        let is_shared = self.sharers.contains(&holder);
        let is_its_own = |taint: &Taint| is_shared || taint.origin == holder;
        if let Some(purse) = self.purses.get_mut(&(holder.clone(), leg.stuff.clone())) {
            let taken = match leg.from.kind {
                AccountKind::Company => purse.wages.take(leg.amount),
                _ => purse.held.take_if(leg.amount, is_its_own),
            };
            purse.shortfall += leg.amount - taken.total();
            purse.reversed.add(taken);
        }
    }

    /// A sink gives back what was spent there.
    fn refund(&mut self, leg: &Leg) {
        if let Some(purse) = self.purses.get_mut(&(leg.taker(), leg.stuff.clone()))
            && let Some(sunk) = purse.sunk.get_mut(&leg.from)
        {
            purse.held.add(sunk.take(leg.amount));
        }
    }

    /// A transfer or a trade is reversed.
    fn move_back(&mut self, leg: &Leg, undone: Option<&Id>) {
        let giver = leg.taker();
        let taker = leg.giver();
        let key = (giver.clone(), taker.clone(), leg.stuff.clone());
        let Some(route) = self.routes.get_mut(&key) else {
            return;
        };
        let mut left = leg.amount;
        let mut dealt = Parcels::default();
        for place in route.deals.iter().rev() {
            let deal = &mut self.deals[*place];
            let amount = left.min(deal.amount);
            if amount > Amount::ZERO && undone.is_none_or(|id| *id == deal.cause) {
                deal.amount -= amount;
                deal.is_undone = true;
                dealt.push(deal.taint.clone(), amount);
                left -= amount;
            }
        }
        let due = left.min(route.passed);
        route.passed -= due;
        let mut found = Parcels::default();
        if let Some(purse) = self.purses.get_mut(&(taker, leg.stuff.clone())) {
            found = purse.held.take(due);
            // The taker has now paid for what they spent.
            for (_, sunk) in purse.sunk.iter_mut().filter(|(sink, _)| !is_fee(sink)) {
                found.add(sunk.take(due - found.total()));
            }
        }
        route.advanced += due - found.total();
        self.note(leg, &dealt, FlowKind::Reversed);
        self.purse(&giver, &leg.stuff).held.add(dealt);
        self.pass(leg, found, FlowKind::Reversed);
    }
}
