//! Fines: for an action whose pay is below zero, and those that progression calls for.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Amount, Count, Factor, Id, Multiplier,
    derived::{BareDerived, DerivedBody, Evidence, Factors, Receipt},
    ledger::{Account, CoinMove},
};

use super::{Turn, work::Work};
use crate::state::World;

/// No step applies, and it takes no more than the wallet holds. Any XP is for an action that would have been paid.
pub(super) fn for_action(turn: &Turn, work: &Work, passes_the_gate: bool) -> Receipt {
    let Turn { world, rules, .. } = *turn;
    let count = Count::or_one(work.action.count);
    let currency = rules.currency_of(work.entry);
    let held = if world.is_frozen(turn.id) {
        Amount::ZERO
    } else {
        world.balance(&world.wallet_of(turn.id), currency)
    };
    let net = work.base.times(count).max(-held);
    let xp = work.entry.xp.amount().times(count);
    let lowering = work.lifts.iter().filter(|lift| lift.is_for(work.entry));
    let on_xp = Multiplier::from_iter(lowering.map(|lift| lift.xp.min(Factor::ONE)));
    Receipt {
        action: work.action.action.clone(),
        profession: work.profession_id.clone(),
        base: work.base,
        count: Count::unless_one(count),
        factors: Factors::NONE,
        bonuses: Vec::new(),
        clamped: false,
        multiplier: Multiplier::ONE,
        gross: net,
        tax: Amount::ZERO,
        net,
        xp: if passes_the_gate {
            on_xp.apply(xp)
        } else {
            Amount::ZERO
        },
        company: None,
        currency: currency.clone(),
        rules_version: world.rules_version,
        cut: Amount::ZERO,
        trait_gain: 0,
        trait_boost: false,
        evidence: Evidence {
            zone: work.zone,
            wallet: rules.payout.shared_wallet.clone(),
            sim: turn.player.sim,
            ..Evidence::default()
        },
    }
}

/// Progression names the terms, since only payout knows the wallet.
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
