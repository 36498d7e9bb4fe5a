use schemars::JsonSchema;
use serde::Serialize;
use tollgate_events::{Amount, Count, Id, Timestamp, derived::TownFact, diagnose::quote};

use super::town::MAX_LISTED;
use crate::{
    decide::Draft,
    state::{Town, World},
};

/// What tonight brings if nobody acts. The siege's numbers are null where there will be none.
#[derive(Serialize, JsonSchema)]
pub struct Forecast<'a> {
    town: &'a Id,
    at: Option<Timestamp>,
    night: u32,
    attack: Option<u64>,
    defence: Option<u64>,
    breached: Option<u64>,
    power: Amount,
    falls: bool,
    at_risk_count: usize,
    /// The first 1,000 residents whom the night leaves starving, parched or dead.
    at_risk: Vec<ResidentAtRisk<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ResidentAtRisk<'a> {
    player: &'a Id,
    hunger: Amount,
    thirst: Amount,
    dies_at: Timestamp,
    reason: &'static str,
}

/// Runs the real rules through the next midnight, as if nobody did anything until then.
pub(super) fn tonight<'a>(
    world: &World,
    id: &'a Id,
    town: &'a Town,
    hours: &[Timestamp],
) -> Result<Forecast<'a>, String> {
    if town.fallen {
        return Err(format!("{} has fallen, and has no more nights", quote(id)));
    }
    let mut draft = Draft::new(world, id, town, world.clock);
    for (struck, at) in (world.hours..).zip(hours) {
        if !draft.town.fallen {
            draft.at = *at;
            draft.hour(struck).map_err(|impossible| impossible.0)?;
        }
    }
    // Even for a town that would fall sooner, since its residents may yet save it.
    draft
        .midnight(Count(0))
        .map_err(|impossible| impossible.0)?;
    let siege = draft.facts.iter().find_map(|(_, fact)| match fact {
        TownFact::SiegeResolved(siege) => Some(*siege),
        _ => None,
    });
    let at_risk = town.living().filter_map(|(player, _)| {
        let after = &draft.town.residents[player];
        let doom = after.doom(&world.rules);
        let killed = doom
            .filter(|(at, _)| *at <= draft.at)
            .unwrap_or((draft.at, "breach"));
        let (dies_at, reason) = if after.alive { doom? } else { killed };
        Some(ResidentAtRisk {
            player,
            hunger: after.vitals.hunger,
            thirst: after.vitals.thirst,
            dies_at,
            reason,
        })
    });
    let mut at_risk: Vec<_> = at_risk.collect();
    let at_risk_count = at_risk.len();
    at_risk.truncate(MAX_LISTED);
    Ok(Forecast {
        town: id,
        at: hours.last().copied(),
        night: town.night + 1,
        attack: siege.map(|siege| siege.attack),
        defence: siege.map(|siege| siege.defence),
        breached: siege.map(|siege| siege.breached),
        power: draft.town.power,
        falls: draft.town.fallen,
        at_risk_count,
        at_risk,
    })
}
