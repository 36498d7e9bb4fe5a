use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Id,
    derived::ReversalApplied,
    ledger::{AccountKind, CoinMove},
};

use super::companies::owe;
use crate::state::World;

pub(super) fn fold_applied(world: &mut World, number: usize, applied: &ReversalApplied) {
    world
        .reversed
        .insert(applied.event, applied.input.is_some());
    if let Some(xp) = &applied.xp {
        let job = world.players[number].job_mut(&xp.profession);
        job.xp -= xp.amount;
        job.trait_points = job.trait_points.saturating_sub(applied.trait_points);
        for id in &applied.traits {
            let traits = &mut world.players[number].holdings.traits;
            let points = traits.or_default(&(xp.profession.clone(), id.clone()));
            *points = points.saturating_sub(applied.trait_points);
        }
    } else if let Some((input, escrow)) = applied.input.as_ref().zip(world.escrow.get_mut()) {
        escrow
            .books
            .values_mut()
            .for_each(|book| book.forget_price(input));
    }
}

pub(super) fn fold_lifted(world: &mut World, number: usize, lifted: &ReversalApplied) {
    world.reversed.remove(&lifted.event);
    if let Some(xp) = &lifted.xp {
        let player = &mut world.players[number];
        let job = player.job_mut(&xp.profession);
        job.xp += xp.amount;
        job.trait_points += lifted.trait_points;
        for id in &lifted.traits {
            let traits = &mut player.holdings.traits;
            *traits.or_default(&(xp.profession.clone(), id.clone())) += lifted.trait_points;
        }
    }
}

pub(super) fn fold_recovered(
    world: &mut World,
    player: &Id,
    CoinMove {
        from,
        currency,
        amount,
        ..
    }: &CoinMove,
) -> Result<(), Impossible> {
    if from.kind == AccountKind::Company {
        let company = from.owner.parse::<Id>().map_err(Impossible)?;
        owe(world, &company, player, currency, -*amount)?;
    }
    world.debtors.extend(from.debtor());
    Ok(())
}
