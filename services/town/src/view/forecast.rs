use serde_json::{Value, json};
use tollgate_events::{Count, Id, Timestamp, derived::town::TownFact, diagnose::quote};

use crate::{
    decide::Draft,
    state::{Town, World},
};

/// Runs the real rules through the next midnight, as if nobody did anything until then.
pub(super) fn tonight(
    world: &World,
    id: &Id,
    town: &Town,
    hours: &[Timestamp],
) -> Result<Value, String> {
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
        let killed = doom.filter(|(at, _)| *at <= draft.at).unwrap_or((draft.at, "breach"));
        let (dies_at, reason) = if after.alive { doom? } else { killed };
let hunger = after.vitals.hunger;
let thirst = after.vitals.thirst;
        Some(json!({ "player": player, "hunger": hunger, "thirst": thirst, "dies_at": dies_at, "reason": reason }))
    });
    let at_risk: Vec<_> = at_risk.collect();
    Ok(json!({
        "town": id,
        "at": hours.last(),
        "night": town.night + 1,
        "attack": siege.map(|siege| siege.attack),
        "defence": siege.map(|siege| siege.defence),
        "breached": siege.map(|siege| siege.breached),
        "power": draft.town.power,
        "falls": draft.town.fallen,
        "at_risk_count": at_risk.len(),
        "at_risk": at_risk[..at_risk.len().min(super::MAX_LISTED)],
    }))
}
