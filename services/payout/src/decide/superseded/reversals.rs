//! Edition 1 took a reversal's `of` at its word, and took back only coins and job XP.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Amount, Id,
    derived::{DerivedBody, Refusal, ReversalApplied, XpGained, refuse},
    input::Reversal,
    ledger::{Account, AccountKind, CoinMove},
};

use crate::{
    decide::{
        known_player,
        reversals::{demotion, recovered, repayments},
    },
    state::World,
};

pub(in crate::decide) fn reverse(world: &World, order: &Reversal) -> Result<Addressed, Refusal> {
    let Some(of) = &order.of else {
        return Ok(Vec::new());
    };
    if world.reversed.get(&of.event).is_some() {
        return Err(refuse::already_reversed(of.event));
    }
    let state = &world.players[known_player(world, &of.player)?];
    let xp = of.xp.as_ref().map(|xp| XpGained {
        amount: xp.amount.min(state.job(&xp.profession).xp),
        ..xp.clone()
    });
    let xp = xp.filter(|xp| xp.amount > Amount::ZERO);
    let demoted = xp
        .as_ref()
        .and_then(|xp| demotion(world, state.job(&xp.profession), xp));
    let mut bodies = vec![DerivedBody::ReversalApplied(ReversalApplied {
        event: of.event,
        reason: order.reason.clone(),
        xp,
        trait_points: 0,
        traits: Vec::new(),
        input: None,
    })];
    bodies.extend(demoted.map(DerivedBody::RankLost));
    for entry in &of.moves {
        bodies.extend(take_back(world, &of.player, entry)?);
    }
    let mut addressed: Addressed = bodies
        .into_iter()
        .map(|body| (Some(of.player.clone()), body))
        .collect();
    addressed.extend(repayments(world, &addressed, 0));
    Ok(addressed)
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
        AccountKind::Group
        | AccountKind::Escrow
        | AccountKind::Bank
        | AccountKind::Pack
        | AccountKind::Ground
        | AccountKind::Sentry => {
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
