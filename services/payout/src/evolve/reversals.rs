use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Id,
    derived::ReversalApplied,
    ledger::{AccountKind, CoinMove},
};

use super::companies::owe;
use crate::state::World;

pub(super) fn fold_applied(world: &mut World, number: usize, applied: &ReversalApplied) {
    world.reversed.insert(applied.event, ());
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
