//! Recurring charges. Each takes what the payer has, and the rest is owed as arrears.

use tollgate_events::{
    Amount, Count, Id,
    derived::{
        ChargeCollected, ChargeOpened, ChargeStopped, Closure, DerivedBody, Refusal, refuse,
    },
    input::{ChargeCancellation, ChargeSchedule, Lot},
    ledger::{Account, AccountKind, Asset, Party, Postings},
    limits,
};

use super::{bans, coins, deal::Deal, groups, lots, transactions, transfers};
use crate::state::{Charge, World};

pub(super) fn schedule(deal: &mut Deal, request: &ChargeSchedule) -> Result<(), Refusal> {
    let world = deal.world;
    let parties = [&request.from].into_iter().chain(&request.to);
    parties
        .clone()
        .try_for_each(|party| transactions::check_known(deal, party))?;
    let from = request.from.source();
    check_speaks_for(deal, &from)?;
    let to = request.to.as_ref().map_or_else(
        || Account::system_for("spend", &request.reason),
        Party::target,
    );
    transactions::check_differ(&from, &to)?;
    let currency = coins::spendable(world, request.currency.as_ref())?;
    check_may_pass(world, &to, currency)?;
    if let Some(player) = &deal.event.player {
        deal.check_not_frozen(player)?;
        // Charges are free of those limits, so a player's own would be a way around them.
        let is_transfer = from.kind == AccountKind::Player && to.kind != AccountKind::System;
        if is_transfer && transfers::are_limited(&world.rules, currency) {
            return Err(refuse::charge_evades_limits(currency));
        }
    }
    if world.charges.paid_by(&from).count() >= limits::OPEN_DEALS as usize {
        return Err(refuse::too_many_open(
            limits::OPEN_DEALS,
            "charges on an account",
        ));
    }
    if world.charges.count() >= limits::OPEN_IN_WORLD {
        return Err(refuse::too_many_open(
            limits::OPEN_IN_WORLD,
            "charges in a world",
        ));
    }
    if world.charges.get(&deal.event.id).is_some() {
        return Err(refuse::already_open(&deal.event.id));
    }
    let every_days = Count::or_one(request.every_days);
    let opened = ChargeOpened {
        charge: deal.event.id.clone(),
        reason: request.reason.clone(),
        amount: request.amount,
        currency: currency.clone(),
        every_days: Count(every_days),
        first_day: Count(world.day + every_days),
        from,
        to,
    };
    deal.push(
        &payer(world, &opened),
        DerivedBody::ChargeOpened(Box::new(opened)),
    );
    Ok(())
}

pub(super) fn cancel(
    deal: &mut Deal,
    ChargeCancellation { charge, forgive }: &ChargeCancellation,
) -> Result<(), Refusal> {
    let found = known(deal.world, charge)?;
    let ChargeOpened { from, to, .. } = &found.terms;
    match check_speaks_for(deal, to) {
        Err(_) if !forgive => check_speaks_for(deal, from)?,
        as_payee => as_payee?,
    }
    if found.next_day.is_none() && !forgive {
        return Err(refuse::already_closed(charge, Closure::Cancelled));
    }
    stop(deal, found, *forgive);
    Ok(())
}

pub(super) fn stop(deal: &mut Deal, charge: &Charge, forgive: bool) {
    let forgiven = if forgive {
        charge.arrears
    } else {
        Amount::ZERO
    };
    let stopped = ChargeStopped {
        charge: charge.terms.charge.clone(),
        forgiven,
        arrears: charge.arrears - forgiven,
    };
    deal.push(
        &payer(deal.world, &charge.terms),
        DerivedBody::ChargeStopped(stopped),
    );
}

/// `arrears.paid`: as much as the payer has.
pub(super) fn pay_arrears(deal: &mut Deal, id: &Id) -> Result<(), Refusal> {
    let charge = known(deal.world, id)?;
    let ChargeOpened {
        from, to, currency, ..
    } = &charge.terms;
    check_speaks_for(deal, from)?;
    check_may_pass(deal.world, to, currency)?;
    from.as_player()
        .map_or(Ok(()), |player| deal.check_not_frozen(&player))?;
    if charge.arrears > Amount::ZERO && available(deal, &charge.terms) == Amount::ZERO {
        return Err(deal.too_little(
            from,
            &Asset::Currency(currency.clone()),
            charge.arrears,
            Amount::ZERO,
        ));
    }
    collect(deal, charge, Amount::ZERO);
    Ok(())
}

/// At the midnight that begins `day`.
pub(super) fn collect_all(deal: &mut Deal, day: u32) {
    for charge in deal.world.charges.iter() {
        // Nothing is owed for the days on which its taker is banned.
        if bans::check_may_receive(deal.world, &charge.terms.to).is_err() {
            continue;
        }
        let is_due = charge.next_day.is_some_and(|next| next <= day);
        collect(
            deal,
            charge,
            if is_due {
                charge.terms.amount
            } else {
                Amount::ZERO
            },
        );
    }
}

fn collect(deal: &mut Deal, Charge { terms, arrears, .. }: &Charge, due: Amount) {
    let paid = available(deal, terms).min(*arrears + due);
    if due == Amount::ZERO && paid == Amount::ZERO {
        return;
    }
    let player = payer(deal.world, terms);
    let collected = ChargeCollected {
        charge: terms.charge.clone(),
        reason: terms.reason.clone(),
        from: terms.from.clone(),
        currency: terms.currency.clone(),
        due,
        paid,
        arrears: *arrears + due - paid,
    };
    deal.push(&player, DerivedBody::ChargeCollected(Box::new(collected)));
    if paid > Amount::ZERO {
        let postings = Postings::of(
            &terms.from,
            &terms.to,
            &[Lot::coins(&terms.currency, paid)],
            &terms.reason,
        );
        deal.cover(&postings).expect("it takes only what is there");
        transactions::post(deal, &player, &terms.reason, postings);
    }
}

fn available(
    deal: &Deal,
    ChargeOpened {
        from, to, currency, ..
    }: &ChargeOpened,
) -> Amount {
    match from.as_player() {
        _ if check_may_pass(deal.world, to, currency).is_err() => Amount::ZERO,
        Some(player) if deal.world.is_frozen(&player) => Amount::ZERO,
        Some(player) => deal.balance(&deal.world.wallet_of(&player), currency),
        None => deal.balance(from, currency),
    }
}

fn check_may_pass(world: &World, to: &Account, currency: &Id) -> Result<(), Refusal> {
    bans::check_may_receive(world, to)?;
    match to.kind {
        AccountKind::System => Ok(()),
        _ => lots::check_tradable(&world.rules, &Asset::Currency(currency.clone())),
    }
}

/// A player speaks for themselves and for the groups that they own, and the game for anyone.
fn check_speaks_for(deal: &Deal, account: &Account) -> Result<(), Refusal> {
    let Some(player) = &deal.event.player else {
        return Ok(());
    };
    match deal.world.groups.get_key_value(account.owner.as_str()) {
        Some((group, _)) if account.kind == AccountKind::Group => {
            groups::owned(deal, group).map(drop)
        }
        _ if *account == Account::player(player) => Ok(()),
        _ => Err(refuse::cannot_act_for(&account.owner)),
    }
}

fn known<'a>(world: &'a World, id: &Id) -> Result<&'a Charge, Refusal> {
    world
        .charges
        .get(id)
        .ok_or_else(|| refuse::unknown_charge(id))
}

/// A group's charges are its first owner's events.
fn payer(world: &World, ChargeOpened { from, .. }: &ChargeOpened) -> Id {
    from.as_player()
        .unwrap_or_else(|| world.groups[from.owner.as_str()].first_owner().clone())
}
