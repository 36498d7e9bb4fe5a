//! What each damper withheld from a payout: how much more would have been due with that one factor at 1.

use tollgate_events::{
    Amount, Factor,
    derived::{Factors, Receipt},
};

use crate::{decide::Running, rules::Chain};

/// The pattern, diminishing returns and location hoarding.
pub const DAMPER_STEPS: [usize; 3] = [1, 2, 4];

/// All of a receipt that the answer depends on. Many receipts share one.
#[derive(PartialEq, Eq, Hash)]
pub struct Damped {
    base: Amount,
    factors: Factors,
    is_chaining: bool,
}

impl Damped {
    /// `None` if no damper lowered a factor.
    pub fn of(receipt: &Receipt) -> Option<Self> {
        let is_damped = DAMPER_STEPS
            .iter()
            .any(|step| receipt.factors.first[step - 1] < Factor::ONE);
        is_damped.then(|| Self {
            base: receipt.total_base(),
            factors: receipt.factors.clone(),
            is_chaining: receipt.evidence.variety > 0,
        })
    }

    /// By each of [`DAMPER_STEPS`], before any earning cap. `chain` is from the book that the receipt names.
    pub fn withheld(&self, chain: &Chain) -> [Amount; DAMPER_STEPS.len()] {
        let due = |factors: &Factors| {
            let multiplier = Running::of(factors, self.is_chaining, chain).after_14;
            // Only a forged receipt is larger, and sums of those could overflow.
            multiplier.apply_to_action(self.base)
        };
        let as_it_was = due(&self.factors);
        DAMPER_STEPS.map(|step| {
            let mut factors = self.factors.clone();
            factors.first[step - 1] = factors.first[step - 1].max(Factor::ONE);
            due(&factors)
                .zip(as_it_was)
                .map_or(Amount::ZERO, |(without, with)| without - with)
        })
    }
}
