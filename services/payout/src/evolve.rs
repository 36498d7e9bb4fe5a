//! Folds an input and what was recorded for it. Nothing here judges a request or works out an amount.

use tollgate_collections::place_or_new;
use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Amount, Id, Timestamp,
    derived::{
        BareDerived, DerivedBody, Effect, JobsImported, PayoutDerived, Payslip, Purchase, Receipt,
    },
    diagnose::quote,
    input::{Action, Event, Input},
    ledger::{AccountKind, CoinMove},
};
use tollgate_gate::{IdleTimer, Spot};

use crate::state::{Company, Player, Timer, World};

pub(crate) fn fold(
    world: &mut World,
    event: &Event,
    recorded: &[BareDerived],
) -> Result<(), Impossible> {
    let sender = fold_input(world, event);
    for derived in recorded {
        world.ledger.post(&derived.moves())?;
        fold_ground(world, event, derived);
        match (&derived.body, &derived.player) {
            (DerivedBody::RushBegan(rush), _) => {
                world
                    .rushes
                    .add(rush.profession.clone(), derived.at, rush.until)
            }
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

/// What an input changes whatever the rules made of it. It gives its player's place among the world's.
fn fold_input(world: &mut World, event: &Event) -> Option<usize> {
    world.latest_at = world.latest_at.max(event.at);
    if event.body.is_strike() {
        world.clock = event.at;
    }
    if let Input::DayBegan(strike) = &event.body {
        world.day = strike.day.0;
    }
    let number = place_or_new(&mut world.players, event.player.as_ref()?);
    let player = &mut world.players[number];
    let now = player.applies_at(event.at);
    player.time = Some(now);
    // Only these touch `activity`, which takes memory once it is written to.
    if IdleTimer::reads(&event.body) {
        let afk = world.rules.payout.afk;
        player
            .activity
            .idle
            .evolve(&event.body, &mut world.land.planes, afk, now);
    }
    if let Input::PlayerJoined(joined) = &event.body {
        player.server = event.server.clone();
        player.sim = joined.sim.unwrap_or(player.sim);
    }
    Some(number)
}

/// A chunk keeps the zone that was drawn for it. One that the game names is for that action alone.
fn fold_ground(world: &mut World, event: &Event, derived: &BareDerived) {
    let land = &mut world.land;
    let zone_of_action = match &derived.body {
        DerivedBody::PayoutIssued(receipt) => Some(receipt.evidence.zone),
        DerivedBody::PayoutSkipped(skip) => Some(skip.zone),
        _ => None,
    };
    match (&event.body, &derived.body, zone_of_action) {
        (Input::ActionPerformed(action), _, Some(zone)) if action.zone.is_none() => {
            let chunk = land.planes.visit(Spot::of_action(action)).chunk();
            land.zones.insert(chunk, zone);
        }
        (Input::ChunksRevealed(reveal), DerivedBody::ZonesRevealed(revealed), _) => {
            let centre = land.planes.visit(Spot::of_reveal(reveal)).chunk();
            let drawn = revealed
                .chunks
                .iter()
                .filter_map(|chunk| Some((centre.at(chunk.x, chunk.z), chunk.zone?)));
            drawn.for_each(|(chunk, zone)| land.zones.insert(chunk, zone));
        }
        _ => {}
    }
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
            fold_payout(world, number, action, receipt, derived.at);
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
        JobsImported(imported) => fold_import(player, imported),
        ItemPurchased(purchase) => fold_purchase(player, purchase),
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
            let left = player.holdings.reveal_tokens.checked_sub(1);
            player.holdings.reveal_tokens =
                left.ok_or_else(|| Impossible(format!("{} had no reveal token", quote(id))))?;
        }
        AbilityUsed(used) => {
            if let Some(ready_at) = used.ready_at {
                *player
                    .holdings
                    .cooldowns
                    .or_default(&(used.profession.clone(), used.ability.clone())) = ready_at;
            }
        }
        FreezeChanged(freeze) => player.frozen = freeze.frozen,
        ReversalApplied(applied) => {
            world.reversed.insert(applied.event, ());
            applied
                .xp
                .iter()
                .for_each(|xp| player.job_mut(&xp.profession).xp -= xp.amount);
        }
        CoinsRecovered(CoinMove {
            from,
            currency,
            amount,
            ..
        }) => {
            let owner = |text: &str| text.parse::<Id>().map_err(Impossible);
            match (from.kind, from.owner.strip_prefix("debt:")) {
                (AccountKind::Company, _) => {
                    owe(world, &owner(&from.owner)?, id, currency, -*amount)?
                }
                (AccountKind::System, Some(debtor)) => world.debtors.extend(owner(debtor)),
                _ => {}
            }
        }
        // These only move money, or only report.
        CoinsMoved(_) | DropGranted(_) | PayoutSkipped(_) => {}
        // These need no player, and are folded before this.
        RequestRefused(_) | RushBegan(_) => {}
    }
    Ok(())
}

fn fold_payout(
    world: &mut World,
    number: usize,
    action: &Action,
    receipt: &Receipt,
    now: Timestamp,
) {
    let settings = &world.rules.payout;
    let block = world.land.planes.visit(Spot::of_action(action));
    world
        .land
        .note_paid(block, number as u32, &settings.pattern, now);

    let player = &mut world.players[number];
    player.activity.note_paid(
        action,
        block.chunk(),
        receipt.evidence.variety,
        settings,
        now,
    );
    if world
        .rules
        .actions
        .get(&action.action)
        .is_some_and(|entry| entry.once_per_chunk)
    {
        player.activity.note_explored(&action.action, block.chunk());
    }
    player.earned.add(world.day, receipt.gross);

    let job = player.job_mut(&receipt.profession);
    job.xp += receipt.xp;
    job.trait_points += receipt.trait_gain;
    job.earned.add(world.day, receipt.gross);
}

fn fold_import(
    player: &mut Player,
    JobsImported {
        bought,
        slotted,
        jobs,
    }: &JobsImported,
) {
    bought
        .iter()
        .for_each(|item| player.holdings.bought_slots.push(item.clone()));
    // A whole population may be imported, so spare room adds up.
    player.slots.reserve_exact(slotted.len());
    player.slots.extend_from_slice(slotted);
    for imported in jobs {
        let job = player.job_mut(&imported.profession);
        job.xp += imported.xp;
        job.rank = imported.rank.clone().or(job.rank.take());
        job.mastery = imported.mastery.clone().or(job.mastery.take());
    }
}

fn fold_purchase(player: &mut Player, purchase: &Purchase) {
    if let Some(until) = purchase.until {
        *player.holdings.timers.or_default(&purchase.effect) = Timer {
            until,
            level: purchase.level,
        };
    }
    match purchase.effect {
        Effect::Slot => player.holdings.bought_slots.push(purchase.item.clone()),
        Effect::RevealToken => player.holdings.reveal_tokens += 1,
        Effect::Booster
        | Effect::CooldownPass
        | Effect::TraitBoost
        | Effect::Exchange
        | Effect::Hook => {}
    }
}

fn owe(
    world: &mut World,
    company: &Id,
    employee: &Id,
    currency: &Id,
    change: Amount,
) -> Result<(), Impossible> {
    let impossible = || {
        Impossible(format!(
            "company {} cannot owe {} that",
            quote(company),
            quote(employee)
        ))
    };
    let owed = &mut world
        .companies
        .get_mut(company)
        .ok_or_else(impossible)?
        .owed;
    let key = (employee.clone(), currency.clone());
    let total = owed.remove(&key).unwrap_or_default() + change;
    if total < Amount::ZERO {
        return Err(impossible());
    }
    if total > Amount::ZERO {
        owed.insert(key, total);
    }
    Ok(())
}
