//! A player's actions, counted by the signs of farming that they show.

use tollgate_events::{
    Timestamp,
    derived::{Derived, DerivedBody, Skip, SkipReason},
    input::Input,
};

#[derive(Default)]
pub(super) struct Work {
    /// The paid actions, plus those counted in `afk` and `placed`.
    pub actions: i64,
    pub afk: i64,
    pub placed: i64,
    pub same_block: i64,
    pub last_at: Option<Timestamp>,
}

impl Work {
    pub(super) fn add(&mut self, input: &Input, derived: &Derived) {
        // A share of a party's work says nothing of how the player plays.
        if matches!(input, Input::ActionPerformed(action) if action.is_party_share()) {
            return;
        }
        match &derived.body {
            DerivedBody::PayoutIssued(receipt) => {
                self.same_block += i64::from(!receipt.factors.first[0].is_one())
            }
            DerivedBody::PayoutSkipped(Skip {
                reason: SkipReason::Afk,
                ..
            }) => self.afk += 1,
            DerivedBody::PayoutSkipped(Skip {
                reason: SkipReason::PlacedBlock,
                ..
            }) => self.placed += 1,
            _ => return,
        }
        self.actions += 1;
        self.last_at = self.last_at.max(Some(derived.at));
    }
}
