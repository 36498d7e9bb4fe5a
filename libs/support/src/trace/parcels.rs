//! Amounts that remember where they came from.

use std::collections::VecDeque;

use tollgate_events::{Amount, ledger::Account};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Taint {
    /// The account that the source paid.
    pub origin: Account,
    /// For the coins that a player paid for traced items: that deal.
    pub sale: Option<usize>,
}

/// Of one currency or item. The oldest leave first.
#[derive(Debug, Clone, Default)]
pub(super) struct Parcels(VecDeque<(Taint, Amount)>);

impl Parcels {
    pub(super) fn one(taint: Taint, amount: Amount) -> Self {
        let mut parcels = Self::default();
        parcels.push(taint, amount);
        parcels
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn total(&self) -> Amount {
        self.0.iter().map(|(_, amount)| *amount).sum()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &(Taint, Amount)> {
        self.0.iter()
    }

    pub(super) fn push(&mut self, taint: Taint, amount: Amount) {
        match self.0.back_mut() {
            _ if amount == Amount::ZERO => {}
            Some((last, held)) if *last == taint => *held += amount,
            _ => self.0.push_back((taint, amount)),
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        for (taint, amount) in other.0 {
            self.push(taint, amount);
        }
    }

    pub(super) fn take(&mut self, most: Amount) -> Self {
        self.take_if(most, |_| true)
    }

    pub(super) fn take_if(&mut self, mut most: Amount, is_wanted: impl Fn(&Taint) -> bool) -> Self {
        let mut taken = Self::default();
        let mut place = 0;
        while most > Amount::ZERO
            && let Some((taint, held)) = self.0.get_mut(place)
        {
            if !is_wanted(taint) {
                place += 1;
                continue;
            }
            let amount = most.min(*held);
            taken.push(taint.clone(), amount);
            most -= amount;
            *held -= amount;
            if *held == Amount::ZERO {
                self.0.remove(place);
            }
        }
        taken
    }
}
