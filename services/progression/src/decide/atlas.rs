//! The levels that a craft or a quest takes. Payout has the goods, and answers for the rest.

use tollgate_decider::decision::Decision;
use tollgate_events::{
    Amount, Id,
    derived::{DerivedBody, Effort, Gauges, SkillXp, refuse},
};

use super::{Turn, effects, skills};
use crate::rules::SkillKind;

pub(super) fn allow_craft(turn: Turn, item: &Id) -> Decision {
    let Some(recipe) = turn.rules.wiring.atlas.recipes.get(item) else {
        return Ok(Vec::new());
    };
    turn.require_level(&recipe.skill, recipe.level, item)?;
    let is_production = kind_of(turn, &recipe.skill) == Some(SkillKind::Production);
    if is_production && turn.sheet.sleep_points() == Some(0) {
        return Err(refuse::no_sleep_points());
    }
    Ok(Vec::from_iter(effects::on_craft(
        turn,
        recipe,
        is_production,
    )))
}

/// Once payout has found the materials. Whether it teaches was settled when it was asked for.
pub(super) fn learn_from_craft(turn: Turn, skill: &Id, amount: Amount) -> Vec<DerivedBody> {
    let held = turn.sheet.sleep_points();
    let gauges = Gauges {
        sleep_points: kind_of(turn, skill)
            .and(held)
            .and_then(|points| points.checked_sub(1)),
        ..Gauges::default()
    };
    let learns = amount > Amount::ZERO && turn.preset.skills.contains_key(skill);
    let xp = Vec::from_iter(learns.then(|| SkillXp {
        skill: skill.clone(),
        amount,
    }));
    skills::after_effort(
        turn,
        Effort {
            xp,
            gauges,
            energy_cost: None,
            bonuses: Vec::new(),
        },
    )
}

pub(super) fn allow_quest(turn: Turn, id: &Id) -> Decision {
    let quest = turn.rules.wiring.atlas.quests.get(id);
    for (skill, level) in quest.into_iter().flat_map(|quest| &quest.levels) {
        turn.require_level(skill, *level, id)?;
    }
    Ok(Vec::new())
}

fn kind_of(turn: Turn, skill: &Id) -> Option<SkillKind> {
    turn.preset.skills.get(skill)?.kind
}
