//! Which deals earlier clawbacks have paid for.
//!
//! Either side of a deal may have been charged for it, and a clawback does not say for which deal it was. So this finds
//! the matching that covers the most, and nobody is charged again whoever was named that time.

use std::collections::VecDeque;

use tollgate_events::{Amount, Map, ledger::Account};

use super::{Stuff, tracer::Deal};

/// A holder, the origin that they would repay, and in what.
pub(super) type Claim = (Account, Account, Stuff);
pub(super) type Claims = Map<Claim, Amount>;

type Wanted<'a> = &'a dyn Fn(&Deal) -> bool;

pub(super) const GIVER: usize = 0;
pub(super) const TAKER: usize = 1;

pub(super) struct Payments<'a> {
    deals: &'a [&'a Deal],
    /// For each deal, by its giver and by its taker.
    pub paid: Vec<[Amount; 2]>,
    /// The deals that a holder could have paid for, and on which side.
    sides: Map<Claim, Vec<(usize, usize)>>,
}

impl<'a> Payments<'a> {
    pub(super) fn new(deals: &'a [&'a Deal]) -> Self {
        let mut sides = Map::<Claim, Vec<_>>::default();
        // Their own spending comes first, since that is charged by default.
        for side in [GIVER, TAKER] {
            for (place, deal) in deals.iter().enumerate() {
                if side == TAKER || is_the_givers_to_pay(deal) {
                    sides
                        .entry(claim(deal, side))
                        .or_default()
                        .push((place, side));
                }
            }
        }
        Self {
            deals,
            paid: vec![[Amount::ZERO; 2]; deals.len()],
            sides,
        }
    }

    fn unpaid(&self, place: usize) -> Amount {
        self.deals[place].amount - self.paid[place][GIVER] - self.paid[place][TAKER]
    }

    /// Spends what it can of each holder's `surplus` on the deals that are wanted.
    pub(super) fn assign(&mut self, surplus: &mut Claims, is_wanted: Wanted) {
        for (payer, amount) in surplus.iter_mut() {
            for (place, side) in self.sides.get(payer).into_iter().flatten() {
                if is_wanted(self.deals[*place]) {
                    let part = (*amount).min(self.unpaid(*place));
                    self.paid[*place][*side] += part;
                    *amount -= part;
                }
            }
        }
        for (payer, amount) in surplus {
            *amount = self.relieve_others(payer, *amount, is_wanted);
        }
    }

    /// Takes over what others were thought to have paid, so that theirs can go elsewhere. Gives what is left.
    fn relieve_others(&mut self, payer: &Claim, mut amount: Amount, is_wanted: Wanted) -> Amount {
        while amount > Amount::ZERO
            && let Some(path) = self.path_from(payer, is_wanted)
        {
            let (last, _) = path[0];
            let relieved = path[1..]
                .iter()
                .map(|(place, side)| self.paid[*place][1 - side]);
            let part = relieved.fold(amount.min(self.unpaid(last)), Amount::min);
            for (nth, (place, side)) in path.into_iter().enumerate() {
                self.paid[place][side] += part;
                if nth > 0 {
                    self.paid[place][1 - side] -= part;
                }
            }
            amount -= part;
        }
        amount
    }

    /// An unpaid deal, and then the deals back to `payer` in which each payer can relieve the one before.
    fn path_from(&self, payer: &Claim, is_wanted: Wanted) -> Option<Vec<(usize, usize)>> {
        let mut relieved_in = Map::from_iter([(payer.clone(), None)]);
        let mut waiting = VecDeque::from([payer.clone()]);
        while let Some(holder) = waiting.pop_front() {
            for &(place, side) in self.sides.get(&holder)? {
                if self.unpaid(place) > Amount::ZERO && is_wanted(self.deals[place]) {
                    let before = |&(place, side): &(usize, usize)| {
                        relieved_in[&claim(self.deals[place], side)]
                    };
                    return Some(std::iter::successors(Some((place, side)), before).collect());
                }
                let other = claim(self.deals[place], 1 - side);
                if self.paid[place][1 - side] > Amount::ZERO && !relieved_in.contains_key(&other) {
                    relieved_in.insert(other.clone(), Some((place, side)));
                    waiting.push_back(other);
                }
            }
        }
        None
    }
}

/// A sale's proceeds are charged in its place, and nothing stands in for an instance.
pub(super) fn is_the_givers_to_pay(deal: &Deal) -> bool {
    !deal.is_sale && deal.stuff.instance.is_none()
}

pub(super) fn claim(deal: &Deal, side: usize) -> Claim {
    let holder = [&deal.giver, &deal.taker][side];
    (
        holder.clone(),
        deal.taint.origin.clone(),
        deal.stuff.clone(),
    )
}
