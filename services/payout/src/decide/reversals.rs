//! Clawing back. History is never edited: a reversal is new moves, and what is gone becomes a debt.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Amount, Id, Map,
    derived::{DerivedBody, RankReached, Refusal, ReversalApplied, XpGained, refuse},
    input::{Reversal, Reversed},
    ledger::{Account, AccountKind, CoinMove},
};

use super::known_player;
use crate::state::World;

pub(super) fn reverse(
    world: &World,
    Reversal { of, reason }: &Reversal,
) -> Result<Addressed, Refusal> {
    let Reversed {
        event,
        player,
        moves,
        xp,
    } = of;
    if world.reversed.get(event).is_some() {
        return Err(refuse::already_reversed(event));
    }
    let state = &world.players[known_player(world, player)?];
    let xp = xp.as_ref().map(|xp| XpGained {
        amount: xp.amount.min(state.job(&xp.profession).xp),
        ..xp.clone()
    });
    let xp = xp.filter(|xp| xp.amount > Amount::ZERO);
    let demotion = xp.as_ref().and_then(|XpGained { profession, amount }| {
        let job = state.job(profession);
        let rank = world
            .ladder()
            .after_losing(job.rank.as_ref()?, job.xp, job.xp - *amount)?;
        Some(DerivedBody::RankLost(RankReached {
            profession: profession.clone(),
            rank: rank.clone(),
        }))
    });
    let mut bodies = vec![DerivedBody::ReversalApplied(ReversalApplied {
        event: *event,
        reason: reason.clone(),
        xp,
    })];
    bodies.extend(demotion);
    for entry in moves {
        bodies.extend(take_back(world, player, entry)?);
    }
    Ok(bodies
        .into_iter()
        .map(|body| (Some(player.clone()), body))
        .collect())
}

/// From wages still owed, then from the wallet, and the rest as a debt.
fn take_back(
    world: &World,
    player: &Id,
    CoinMove {
        from,
        to,
        currency,
        amount,
        ..
    }: &CoinMove,
) -> Result<Vec<DerivedBody>, Refusal> {
    if from.kind == AccountKind::Player {
        known_player(world, &from.owner)?;
    }
    let holder = if to.kind == AccountKind::Player {
        known_player(world, &to.owner)?
    } else {
        player
    };
    // Income has moved on to a shared wallet, where there is one.
    let shared = world
        .rules
        .payout
        .shared_wallet
        .as_ref()
        .filter(|shared| *shared != holder);
    let shared = shared.filter(|shared| *from != Account::player(shared));
    let wallets = [holder].into_iter().chain(shared).map(Account::player);
    let own = wallets
        .map(|wallet| (wallet.clone(), world.balance(&wallet, currency)))
        .chain([(Account::debt_of(shared.unwrap_or(holder)), *amount)]);
    let sources = match to.kind {
        AccountKind::System => vec![(to.clone(), *amount)],
        AccountKind::Player => own.collect(),
        // Admission refuses these, since a town's accounts hold no coins.
        AccountKind::Bank | AccountKind::Pack | AccountKind::Ground | AccountKind::Sentry => {
            vec![(to.clone(), *amount)]
        }
        AccountKind::Company => {
            let owed = world
                .companies
                .get(to.owner.as_str())
                .and_then(|company| company.owed.get(&(player.clone(), currency.clone())));
            [(to.clone(), owed.copied().unwrap_or_default())]
                .into_iter()
                .chain(own)
                .collect()
        }
    };
    let mut left = *amount;
    let taken = sources.into_iter().filter_map(|(source, held)| {
        let amount = held.min(left);
        left -= amount;
        recovered(source, from.clone(), currency, amount, "reversal")
    });
    let taken = taken.collect();
    assert_eq!(
        left,
        Amount::ZERO,
        "what cannot be taken back becomes a debt"
    );
    Ok(taken)
}

/// What comes into a debtor's wallet, by the events of `decided` that start at `from`, goes to the debt first.
pub(super) fn repayments(world: &World, decided: &Addressed, from: usize) -> Addressed {
    if world.debtors.is_empty() {
        return Vec::new();
    }
    let moves = |events| {
        <[_]>::iter(events)
            .flat_map(|(player, body): &(Option<Id>, DerivedBody)| body.coin_moves(player.as_ref()))
    };
    let mut income = Map::<(&Id, Id), Amount>::default();
    for entry in moves(&decided[from..]).filter(|entry| entry.to.kind == AccountKind::Player) {
        if let Some(debtor) = world.debtors.get(entry.to.owner.as_str()) {
            *income.entry((debtor, entry.currency)).or_default() += entry.amount;
        }
    }
    let repayment = |((debtor, currency), income): ((&Id, Id), Amount)| {
        let debt = Account::debt_of(debtor);
        let repaid =
            moves(&decided[..from]).filter(|entry| entry.to == debt && entry.currency == currency);
        let amount =
            income.min(-world.balance(&debt, &currency) - repaid.map(|entry| entry.amount).sum());
        Some((
            Some(debtor.clone()),
            recovered(
                Account::player(debtor),
                debt,
                &currency,
                amount,
                "repayment",
            )?,
        ))
    };
    income.into_iter().filter_map(repayment).collect()
}

fn recovered(
    from: Account,
    to: Account,
    currency: &Id,
    amount: Amount,
    reason: &'static str,
) -> Option<DerivedBody> {
    let entry = CoinMove {
        from,
        to,
        currency: currency.clone(),
        amount,
        reason: Id::literal(reason),
    };
    (amount > Amount::ZERO).then_some(DerivedBody::CoinsRecovered(entry))
}
