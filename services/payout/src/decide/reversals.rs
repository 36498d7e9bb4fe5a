//! Clawing back. History is never edited: a reversal is new moves, and what is gone becomes a debt.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Amount, Id, Map, Text,
    derived::{
        DerivedBody, MasteryGained, RankReached, Refusal, ReversalApplied, XpGained, refuse,
    },
    input::{News, Part, Record, Reversal},
    ledger::{Account, AccountKind, CoinMove},
};

use super::{deal::Deal, known_player, recovery, revoke, superseded};
use crate::state::{Job, World};

pub(super) fn reverse(
    world: &World,
    record: &Record,
    order: &Reversal,
) -> Result<Addressed, Refusal> {
    let Some(undone) = &record.undoes else {
        return superseded::reversals::reverse(world, order);
    };
    let is_reversed = |part: &Part| world.reversed.get(&part.of.event).is_some();
    match &order.of {
        Some(of) if undone.parts.first().is_some_and(is_reversed) => {
            return Err(refuse::already_reversed(of.event));
        }
        None if undone.parts.iter().all(is_reversed) => {
            return Err(refuse::already_reversed(&undone.event));
        }
        _ => {}
    }
    let mut deal = Deal::new(world, &record.event);
    recovery::check_not_over(&deal, &undone.parts)?;
    for part in undone.parts.iter().rev().filter(|part| !is_reversed(part)) {
        let player = known_player(world, &part.of.player)?;
        for body in take_back_xp(world, part, &undone.event, &order.reason) {
            deal.push(player, body);
        }
        if let Some(privilege) = &part.privilege {
            deal.push(
                player,
                DerivedBody::raising(News::TakenBack(privilege.clone())),
            );
        }
        if let Some(bought) = &part.bought {
            revoke::goods(&mut deal, player, bought, &undone.event, record.event.at);
        }
        recovery::undo(&mut deal, player, part, &undone.event)?;
    }
    Ok(recovery::finish(deal))
}

/// The `reversal.applied`, and the rank and the mastery that the XP had earned.
fn take_back_xp(world: &World, part: &Part, input: &Id, reason: &Text) -> Vec<DerivedBody> {
    let mut applied = ReversalApplied {
        event: part.of.event,
        reason: reason.clone(),
        xp: None,
        trait_points: 0,
        traits: part.traits.clone(),
        input: Some(input.clone()),
    };
    let Some(XpGained { profession, amount }) = &part.of.xp else {
        return vec![DerivedBody::ReversalApplied(applied)];
    };
    let job = world.players[&part.of.player].job(profession);
    let lost = XpGained {
        profession: profession.clone(),
        amount: job.xp.min(*amount),
    };
    let demoted = demotion(world, job, &lost);
    let needed = &world.rules.payout.masteries.rank;
    let may_master = |rank| world.ladder().is_at_least(rank, needed);
    let falls_short = demoted
        .as_ref()
        .is_some_and(|left| may_master(job.rank.as_ref()) && !may_master(Some(&left.rank)));
    let mastery = job.mastery.clone().filter(|_| falls_short).map(|mastery| {
        DerivedBody::MasteryLost(MasteryGained {
            profession: profession.clone(),
            mastery,
        })
    });
    applied.xp = Some(lost);
    applied.trait_points = part.trait_points.min(job.trait_points);
    let mut bodies = vec![DerivedBody::ReversalApplied(applied)];
    bodies.extend(demoted.map(DerivedBody::RankLost));
    bodies.extend(mastery);
    bodies
}

/// The rank that is left, where `lost` is what had earned the one that `job` has.
pub(super) fn demotion(world: &World, job: &Job, lost: &XpGained) -> Option<RankReached> {
    let rank = world
        .ladder()
        .after_losing(job.rank.as_ref()?, job.xp, job.xp - lost.amount)?;
    Some(RankReached {
        profession: lost.profession.clone(),
        rank: rank.clone(),
    })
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
        let owed = -world.balance(&debt, &currency) - repaid.map(|entry| entry.amount).sum();
        // A deal may pass coins on as soon as they come.
        let wallet = Account::player(debtor);
        let change = |entry: CoinMove| match (entry.from == wallet, entry.to == wallet) {
            (true, false) => -entry.amount,
            (false, true) => entry.amount,
            _ => Amount::ZERO,
        };
        let in_currency = moves(decided).filter(|entry| entry.currency == currency);
        let left = world.balance(&wallet, &currency) + in_currency.map(change).sum();
        let amount = income.min(owed).min(left);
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

/// Nothing moves for an amount of zero.
pub(super) fn recovered(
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
