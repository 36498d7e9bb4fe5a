//! The fines that progression calls for. It names the terms, since only payout knows the wallet.

use tollgate_events::{
    Amount, Id,
    derived::{Derived, Outcome},
    ledger::{Account, Move},
};

use crate::state::World;

pub(super) fn post(world: &World, verdict: &Derived) -> Option<(Option<Id>, Outcome)> {
    let (fine, reason) = match &verdict.body {
        Outcome::PlayerPassedOut(night) => (night.fine, Id::literal("passed_out")),
        Outcome::KnockoutSuffered(knockout) => (knockout.fine, Id::literal("knocked_out")),
        _ => return None,
    };
    let (wallet, currency) = (Account::player(verdict.player.as_ref()?), &world.rules.payout.currency);
    let amount = world.ledger.balance(&wallet, currency).share_down(fine.rate).min(fine.most.amount());
    let entry = Move {
        from: wallet,
        to: Account::system_for("fine", &reason),
        currency: currency.clone(),
        amount,
        reason,
    };
    (amount > Amount::ZERO).then(|| (verdict.player.clone(), Outcome::CoinsMoved(entry)))
}
