use schemars::JsonSchema;
use serde::Serialize;
use tollgate_events::{Amount, Count, Id, Timestamp, diagnose::quote};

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
    let mut draft = Draft::new(world, (id, town), world.clock, None);
    for (struck, at) in (world.hours..).zip(hours) {
        if !draft.town.fallen {
            draft.at = *at;
            draft.hour(struck).map_err(|impossible| impossible.0)?;
        }
    }
    // Even for a town that would fall sooner, since its residents may yet save it.
    let siege = draft
        .midnight(Count(0))
        .map_err(|impossible| impossible.0)?;
    let outcomes = town.living().zip(draft.town.residents.values());
    let mut at_risk = outcomes.filter_map(|((player, _), after)| {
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
    let listed: Vec<_> = at_risk.by_ref().take(MAX_LISTED).collect();
    let at_risk_count = listed.len() + at_risk.count();
    Ok(Forecast {
        town: id,
        at: hours.last().copied(),
        night: town.night + 1,
        attack: Some(siege.attack),
        defence: Some(siege.defence),
        breached: Some(siege.breached),
        power: draft.town.power,
        falls: draft.town.fallen,
        at_risk_count,
        at_risk: listed,
    })
}
