//! The fines that progression calls for. It names the terms, since only payout knows the wallet.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Amount, Id,
    derived::{BareDerived, DerivedBody},
    ledger::{Account, CoinMove},
};

use crate::state::World;

pub(super) fn post(world: &World, upstream: &[BareDerived]) -> Addressed {
    let currency = &world.rules.payout.currency;
    let mut taken = Amount::ZERO;
    let post = |earlier: &BareDerived| {
        let (fine, reason) = match &earlier.body {
            DerivedBody::PlayerPassedOut(night) => (night.fine, Id::literal("passed_out")),
            DerivedBody::KnockoutSuffered(knockout) => (knockout.fine, Id::literal("knocked_out")),
            _ => return None,
        };
        let from = world.wallet_of(
            earlier
                .player
                .as_ref()
                .filter(|player| !world.is_frozen(player))?,
        );
        let amount = (world.balance(&from, currency) - taken)
            .share_down(fine.rate)
            .min(fine.most.amount());
        // One night can fine a shared wallet many times.
        if world.rules.payout.shared_wallet.is_some() {
            taken += amount;
        }
        let entry = CoinMove {
            from,
            to: Account::system_for("fine", &reason),
            currency: currency.clone(),
            amount,
            reason,
        };
        (amount > Amount::ZERO).then(|| (earlier.player.clone(), DerivedBody::CoinsMoved(entry)))
    };
    upstream.iter().filter_map(post).collect()
}
