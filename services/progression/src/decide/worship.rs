use tollgate_decider::decision::{Decision, look_up};
use tollgate_events::{
    Amount, Id,
    derived::{DerivedBody, Gauges, Refill, WorshipAnswered, refuse},
    input::Ward,
};

use super::Turn;

pub(super) fn invoke(turn: Turn, id: &Id) -> Decision {
    let (worship, held) = turn.mechanic(
        "worship",
        turn.preset
            .worship
            .as_ref()
            .zip(turn.sheet.worship_points()),
    )?;
    let ability = look_up(&worship.abilities, id, refuse::unknown_worship_ability)?;
    turn.require_level(&worship.skill, ability.level, id)?;
    let Some(left) = held.checked_sub(ability.cost.0.into()) else {
        return Err(refuse::no_worship_points(ability.cost, held));
    };
    let healed = (turn.sheet.health().zip(turn.sheet.full_health()))
        .map(|(health, full)| full.min(health + ability.heals.amount()));
    let gauges = Gauges {
        worship_points: Some(left),
        health: healed.filter(|_| ability.heals.amount() > Amount::ZERO),
        ..Gauges::default()
    };
    let answered = DerivedBody::WorshipAnswered(WorshipAnswered {
        ability: id.clone(),
        gauges,
    });
    let ward = ability.wards.as_ref().map(|wards| {
        DerivedBody::WardRaised(Ward {
            source: id.clone(),
            factor: wards.factor,
            hits: Some(wards.hits),
            until: None,
        })
    });
    Ok([answered].into_iter().chain(ward).collect())
}

pub(super) fn refill(turn: Turn) -> Decision {
    let full = turn.mechanic("worship", turn.sheet.max_worship_points())?;
    let gauges = Gauges {
        worship_points: Some(full),
        ..Gauges::default()
    };
    Ok(vec![DerivedBody::GaugesRefilled(Refill {
        by: Id::literal("cemetery"),
        gauges,
    })])
}
