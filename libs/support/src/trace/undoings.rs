//! Takes out of a history each correction that was undone, with its undoing.
//!
//! What comes between the two depends on the second, so the moves are read twice: by [`Undoings`], and then by [`Eraser`].

use tollgate_events::{
    Amount, Id, Map, Set,
    ledger::{Account, AccountKind},
};

use super::{Leg, Stuff, Why, leg::is_holder};

/// Finds which corrections were undone.
#[derive(Default)]
pub struct Undoings {
    corrections: Vec<Leg>,
    /// For each debt: how far it has grown since the first move, and the lowest that this has been.
    debts: Map<(Account, Stuff), (Amount, Amount)>,
}

/// Gives the moves that there would have been without them.
pub struct Eraser {
    /// By the derived event: the reversal of it that has not been undone.
    standing: Map<Id, Id>,
    /// The clawbacks that have been undone.
    returned: Set<Id>,
    /// What each player would owe without the erased moves. Below zero, they would owe nothing.
    owed: Map<(Account, Stuff), Amount>,
    /// By the derived event: wages that an erased reversal took from a company.
    wages: Map<Id, Vec<Leg>>,
    touched: Set<Account>,
}

impl Undoings {
    /// Takes moves in order, from the first source on.
    pub fn take<'a>(&mut self, legs: impl IntoIterator<Item = &'a Leg>) {
        for leg in legs {
            if leg.why.is_correction() {
                self.corrections.push(leg.clone());
            }
            for (debt, change) in debt_changes(leg) {
                let (grown, lowest) = self.debts.entry(debt).or_default();
                *grown += change;
                *lowest = (*lowest).min(*grown);
            }
        }
    }

    pub fn finish(self) -> Eraser {
        let mut standing = Map::<&Id, &Leg>::default();
        for leg in &self.corrections {
            match (&leg.why, &leg.part) {
                (Why::Restored, Some(part)) => drop(standing.swap_remove(part)),
                (_, Some(part)) => drop(standing.insert(part, leg)),
                (_, None) => {}
            }
        }
        let returned = standing.values().filter_map(|leg| match &leg.why {
            Why::Returned(clawback) => Some(clawback.clone()),
            _ => None,
        });
        // The tracer has no balances, but a debt began at no less than what was repaid of it.
        let owed = self.debts.into_iter();
        let mut eraser = Eraser {
            returned: returned.collect(),
            standing: (standing.iter())
                .map(|(part, leg)| ((*part).clone(), leg.cause.clone()))
                .collect(),
            owed: owed.map(|(debt, (_, lowest))| (debt, -lowest)).collect(),
            wages: Map::default(),
            touched: Set::default(),
        };
        // A pair sums to nothing, so what is left undoes a correction from before the first source.
        for leg in &self.corrections {
            if eraser.is_erased(leg) {
                eraser.touched.extend([leg.giver(), leg.taker()]);
                eraser.allow_for(leg, leg.amount);
            }
        }
        eraser
    }
}

impl Eraser {
    /// Whether any of the account's moves are erased.
    pub fn touches(&self, account: &Account) -> bool {
        self.touched.contains(account)
    }

    /// Takes the moves of one input. They must be those that [`Undoings`] took, in the same order.
    pub fn erase(&mut self, legs: &[Leg]) -> Vec<Leg> {
        let mut kept = Vec::with_capacity(legs.len());
        // Each debt as the kept moves leave it. An erased refund raises `owed` for a moment, until its repayment.
        let mut due = Map::<(Account, Stuff), Amount>::default();
        for leg in legs {
            let is_erased = self.is_erased(leg);
            let holders = [leg.giver(), leg.taker()].into_iter().filter(|_| is_erased);
            let holders = holders.map(|holder| (holder, leg.stuff.clone()));
            for debt in holders.chain(debt_changes(leg).map(|(debt, _)| debt)) {
                let owed = self.owed.get(&debt).copied().unwrap_or_default();
                due.entry(debt).or_insert(owed);
            }
            let mut amount = leg.amount;
            for (debt, change) in debt_changes(leg) {
                let owed = self.owed.entry(debt.clone()).or_default();
                *owed += change;
                let due = &mut due[&debt];
                if is_repayment(leg) {
                    amount = (*due - (*owed).max(Amount::ZERO)).clamp(Amount::ZERO, leg.amount);
                    *due -= amount;
                } else if !is_erased {
                    *due += change;
                }
            }
            if is_erased {
                kept.extend(self.pass_over(leg));
            } else if amount > Amount::ZERO || !is_repayment(leg) {
                kept.push(Leg {
                    amount,
                    ..leg.clone()
                });
            }
        }
        kept
    }

    fn is_erased(&self, leg: &Leg) -> bool {
        match (&leg.why, &leg.part) {
            (Why::Restored | Why::Returned(_), _) => true,
            (Why::Clawback, _) => self.returned.contains(&leg.cause),
            (Why::Reversal(_), Some(part)) => self.standing.get(part) != Some(&leg.cause),
            _ => false,
        }
    }

    /// An undoing pays wages straight to the wallet, so it leaves the moves of a payslip.
    fn pass_over(&mut self, leg: &Leg) -> Vec<Leg> {
        let mut paid = Vec::new();
        match &leg.part {
            Some(part) if leg.from.kind == AccountKind::Company => {
                let wages = self.wages.entry(part.clone()).or_default();
                wages.push(leg.clone());
                return paid;
            }
            Some(part) if leg.why == Why::Restored => {
                paid = self.wages.swap_remove(part).unwrap_or_default();
            }
            _ => {}
        }
        self.allow_for(leg, -leg.amount);
        for wage in &mut paid {
            self.allow_for(wage, -wage.amount);
            wage.to = wage.giver();
            wage.why = Why::Plain;
        }
        paid
    }

    /// The giver would owe `amount` more, and the taker that much less.
    fn allow_for(&mut self, leg: &Leg, amount: Amount) {
        for (holder, change) in [(leg.giver(), amount), (leg.taker(), -amount)] {
            if is_holder(&holder) {
                *self.owed.entry((holder, leg.stuff.clone())).or_default() += change;
            }
        }
    }
}

/// The debts that a move changes, by their players, and how much each grows.
fn debt_changes(leg: &Leg) -> impl Iterator<Item = ((Account, Stuff), Amount)> {
    let sides = [(&leg.from, leg.amount), (&leg.to, -leg.amount)];
    sides.into_iter().filter_map(|(account, change)| {
        let debtor = Account::player(&account.debtor()?);
        Some(((debtor, leg.stuff.clone()), change))
    })
}

fn is_repayment(leg: &Leg) -> bool {
    leg.why == Why::Plain && leg.from.kind == AccountKind::Player && leg.to.debtor().is_some()
}
