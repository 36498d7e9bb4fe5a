//! Folds an input and what was recorded for it. Nothing here judges a request or works out an amount.

mod abilities;
mod action;
mod companies;
mod import;
mod input;
mod reversals;
mod shop;

use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Id,
    derived::{BareDerived, DerivedBody, PayoutDerived, Payslip},
    diagnose::quote,
    input::{Event, Input},
};

use self::companies::owe;
use crate::state::{Company, World};

pub(crate) fn fold(
    world: &mut World,
    event: &Event,
    recorded: &[BareDerived],
) -> Result<(), Impossible> {
    let sender = input::fold(world, event);
    for derived in recorded {
        world.ledger.post(&derived.moves())?;
        action::fold_ground(world, event, derived);
        match (&derived.body, &derived.player) {
            (DerivedBody::RushBegan(rush), _) => action::fold_rush(world, rush, derived.at),
            (DerivedBody::RequestRefused(_), _) => {}
            (_, Some(id)) => {
                let number = sender
                    .filter(|_| derived.player == event.player)
                    .or_else(|| world.players.get_index_of(id));
                fold_derived(
                    world,
                    event,
                    (number.ok_or_else(|| Impossible::never_seen(id))?, id),
                    derived,
                )?
            }
            (body, None) => {
                return Err(Impossible::no_player(body.type_name()));
            }
        }
    }
    Ok(())
}

fn fold_derived(
    world: &mut World,
    event: &Event,
    (number, id): (usize, &Id),
    derived: &BareDerived,
) -> Result<(), Impossible> {
    use PayoutDerived::*;

    let player = &mut world.players[number];
    match derived
        .body
        .for_payout()
        .ok_or_else(|| Impossible::foreign(&derived.body))?
    {
        PayoutIssued(receipt) => {
            let Input::ActionPerformed(action) = &event.body else {
                return Err(Impossible(format!(
                    "event {} was paid but is no action",
                    quote(&event.id)
                )));
            };
            action::fold_payout(world, number, action, receipt, derived.at);
            if let Some(company) = &receipt.company {
                owe(world, company, id, &receipt.currency, receipt.net)?;
            }
        }
        PayslipIssued(Payslip {
            company,
            amount,
            currency,
        }) => owe(world, company, id, currency, -*amount)?,
        XpGained(gained) => player.job_mut(&gained.profession).xp += gained.amount,
        RankReached(reached) | RankKept(reached) | RankLost(reached) => {
            player.job_mut(&reached.profession).rank = Some(reached.rank.clone())
        }
        SlotFilled(slot) => {
            player.job_mut(&slot.profession);
            player.slots.reserve_exact(1);
            player.slots.push(slot.profession.clone());
        }
        SlotEmptied(slot) => player
            .slots
            .retain(|profession| *profession != slot.profession),
        MasteryGained(gained) => {
            player.job_mut(&gained.profession).mastery = Some(gained.mastery.clone())
        }
        JobsImported(imported) => import::fold(player, imported),
        ItemPurchased(purchase) => {
            shop::fold_purchase(player, &event.id, purchase, derived.at, world.clock)
        }
        CompanyOpened(opened) => {
            let company = Company {
                profession: opened.profession.clone(),
                owed: Default::default(),
            };
            world.companies.insert(opened.company.clone(), company);
        }
        EmploymentBegan(post) => {
            player.job_mut(&post.profession).employer = Some(post.company.clone())
        }
        EmploymentEnded(post) => player.job_mut(&post.profession).employer = None,
        ShiftChanged(shift) => player.clocked_in = shift.clocked_in,
        ZoneEntered(entered) => player.zone = entered.zone,
        ZonesRevealed(_) => {
            let used = player.holdings.reveal_tokens.pop_front();
            used.ok_or_else(|| Impossible(format!("{} had no reveal token", quote(id))))?;
        }
        AbilityUsed(used) => abilities::fold_use(player, used, derived.at),
        CooldownShortened(shortened) => abilities::fold_shortening(player, shortened, derived.at),
        FreezeChanged(freeze) => player.frozen = freeze.frozen,
        ReversalApplied(applied) => reversals::fold_applied(world, number, applied),
        MasteryLost(lost) => player.job_mut(&lost.profession).mastery = None,
        ItemRevoked(revoked) => shop::fold_revocation(player, revoked, derived.at),
        CompanyClosed(closed) => drop(world.companies.shift_remove(&closed.company)),
        CoinsRecovered(recovered) => reversals::fold_recovered(world, id, recovered)?,
        // These only move money, or only report.
        CoinsMoved(_) | DropGranted(_) | PayoutSkipped(_) => {}
        // These need no player, and are folded before this.
        RequestRefused(_) | RushBegan(_) => {}
    }
    Ok(())
}
