//! Sets right the clawbacks that repaid the wrong origin.
//!
//! Where several origins' coins have mixed, a trace of one alone may take another's for its own. What each holder pays in all,
//! and each origin gets, is still certain.

use tollgate_events::{
    Amount, Map, Set,
    ledger::{Account, AccountKind},
};

use super::{Stuff, Tracer, payments::Claims};

impl Tracer {
    /// `surplus` is what holders have paid to origins beyond what they owed them.
    pub(super) fn net(&self, owed: &mut Claims, surplus: &Claims) {
        if self.origins.len() > 1 {
            for stuff in Set::from_iter(surplus.keys().map(|(.., stuff)| stuff)) {
                let dues = self.take_dues(owed, surplus, stuff);
                self.pair(owed, &dues, stuff);
            }
        }
    }

    /// What each account has still to pay, or below zero, to get.
    fn take_dues(
        &self,
        owed: &mut Claims,
        surplus: &Claims,
        stuff: &Stuff,
    ) -> Map<Account, Amount> {
        let mut dues = Map::<Account, Amount>::default();
        for ((holder, origin, what), amount) in owed {
            if what == stuff && origin.kind == AccountKind::Player {
                *dues.entry(holder.clone()).or_default() += *amount;
                *dues.entry(origin.clone()).or_default() -= std::mem::take(amount);
            }
        }
        for ((holder, origin, _), paid) in surplus.iter().filter(|(claim, _)| claim.2 == *stuff) {
            let due = dues.entry(holder.clone()).or_default();
            // A clawback can pay nobody but an origin.
            let paid = match self.origins.contains(holder) {
                true => *paid,
                false => (*paid).min(*due),
            };
            *due -= paid;
            *dues.entry(origin.clone()).or_default() += paid;
        }
        dues
    }

    fn pair(&self, owed: &mut Claims, dues: &Map<Account, Amount>, stuff: &Stuff) {
        let creditors = dues.iter().filter(|(_, due)| **due < Amount::ZERO);
        let mut creditors = Vec::from_iter(creditors.map(|(origin, due)| (origin, -*due)));
        for (holder, due) in dues {
            // Only an account that the trace shows can be charged.
            if !self.shows(holder, stuff) {
                continue;
            }
            let mut left = *due;
            while left > Amount::ZERO
                && let Some((origin, wanted)) = creditors.last_mut()
            {
                let part = left.min(*wanted);
                *owed
                    .entry((holder.clone(), (*origin).clone(), stuff.clone()))
                    .or_default() += part;
                left -= part;
                *wanted -= part;
                creditors.pop_if(|(_, wanted)| *wanted == Amount::ZERO);
            }
        }
    }

    fn shows(&self, account: &Account, stuff: &Stuff) -> bool {
        self.purses.contains_key(&(account.clone(), stuff.clone()))
            || (self.deals.iter()).any(|deal| (&deal.taker, &deal.stuff) == (account, stuff))
    }
}
