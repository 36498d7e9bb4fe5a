//! An action: the slot check and the gate, then the steps and whatever comes with being paid.

use tollgate_events::{
    Zone,
    derived::{BareDerived, DerivedBody, Skip, Unpaid, ZoneEntered, skip},
    input::Action,
};
use tollgate_gate::{Attempt, Gated, Spot};

use super::{Turn, finds, professions, steps, work::Work, zones};
use crate::rules::CatalogueAction;

pub(super) fn perform(turn: &Turn, action: &Action, upstream: &[BareDerived]) -> Vec<DerivedBody> {
    let spot = Spot::of_action(action);
    let block = turn.world.land.planes.block(spot);
    let zone = action
        .zone
        .unwrap_or_else(|| zones::of_chunk(turn.world, spot, block.chunk()));
    let catalogue = &turn.rules.catalogue;
    let found = catalogue.find(&action.action, turn.world.rules.edition());
    let attempt = Attempt {
        action,
        block,
        is_stationary: catalogue.is_stationary(&found),
        at: turn.now,
    };
    let price = |entry| {
        gate(turn, &attempt, entry, upstream, zone).map(|work| {
            let receipt = Box::new(steps::pay(turn, &work));
            (work, receipt)
        })
    };

    // Several professions may have an entry for it. The slotted one that pays best has the receipt.
    let mut slotted = turn
        .rules
        .entries(&found)
        .filter(|(_, entry)| turn.player.slots.contains(&entry.profession));
    let closest = slotted.next().or_else(|| turn.rules.entries(&found).next());
    let mut best = price(closest.map(|(_, entry)| entry));
    for (work, receipt) in slotted.filter_map(|(_, entry)| price(Some(entry)).ok()) {
        if !matches!(&best, Ok((_, other)) if (other.gross, other.xp) >= (receipt.gross, receipt.xp))
        {
            best = Ok((work, receipt));
        }
    }

    let mut bodies = Vec::with_capacity(2);
    match best {
        Ok((work, receipt)) => {
            let xp = work.job.xp + receipt.xp;
            bodies.push(DerivedBody::PayoutIssued(receipt));
            bodies.extend(professions::promotions(
                turn.world.ladder(),
                &work.entry.profession,
                work.job.rank.as_ref(),
                xp,
            ));
            finds::roll_all(turn, &work, &mut bodies);
        }
        Err(Unpaid {
            reason,
            explanation,
        }) => {
            let action = action.action.clone();
            let entry = closest
                .map(|(key, _)| key)
                .filter(|key| **key != action)
                .cloned();
            let rules_version = turn.world.rules_version;
            bodies.push(DerivedBody::PayoutSkipped(Skip {
                action,
                entry,
                reason,
                explanation,
                zone,
                rules_version,
            }));
        }
    }
    if zone != turn.player.zone {
        bodies.push(DerivedBody::ZoneEntered(ZoneEntered {
            zone,
            from: turn.player.zone,
        }));
    }
    bodies
}

/// The first reason that applies ends the action.
fn gate<'a>(
    turn: &Turn<'a>,
    attempt: &Attempt<'a>,
    catalogued: Option<&'a CatalogueAction>,
    upstream: &[BareDerived],
    zone: Zone,
) -> Result<Work<'a>, Unpaid> {
    let Turn {
        world,
        rules,
        player,
        ..
    } = *turn;
    let Attempt { action, block, .. } = *attempt;
    let Some((entry, profession)) =
        catalogued.and_then(|entry| Some((entry, rules.professions.get(&entry.profession)?)))
    else {
        return Err(skip::unknown_action(&action.action));
    };
    for earlier in upstream {
        if let DerivedBody::EffortRefused(refused) = &earlier.body {
            return Err(Unpaid {
                reason: refused.reason,
                explanation: refused.explanation.clone(),
            });
        }
    }
    if action.failed == Some(true) {
        return Err(skip::failed());
    }
    if !player.slots.contains(&entry.profession) {
        return Err(skip::no_profession(&entry.profession));
    }
    let gate = rules.payout.gate();
    let idle_s = match gate.check(&player.activity.idle, attempt, world.rules.edition()) {
        Ok(idle_s) => idle_s,
        Err(Gated::Idle { idle_s, after_s }) => return Err(skip::afk(idle_s, after_s)),
        Err(Gated::PlacedBlock) => return Err(skip::placed_block()),
    };
    let chunk = block.chunk();
    if entry.once_per_chunk && player.activity.has_explored(&action.action, chunk) {
        return Err(skip::already_explored(chunk.x, chunk.z));
    }
    let job = player.job(&entry.profession);
    let spot = Spot::of_action(action);
    Ok(Work {
        action,
        entry,
        profession,
        job,
        spot,
        block,
        zone,
        idle_s,
    })
}
