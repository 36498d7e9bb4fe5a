//! An action: what it costs in energy or sleep points, and the skill XP that it gives.

use tollgate_events::{
    Amount, Id, Multiplier,
    derived::{DerivedBody, Effort, EffortRefused, Gauges, SkillXp, Unpaid, skip},
    input::Action,
};
use tollgate_gate::{Attempt, Spot};

use super::{Turn, skills, superseded};
use crate::{
    rules::{Lesson, SkillKind},
    state::World,
};

pub(super) fn spend(world: &World, turn: Turn, action: &Action) -> Vec<DerivedBody> {
    let refused = |Unpaid {
                       reason,
                       explanation,
                   }| {
        vec![DerivedBody::EffortRefused(EffortRefused {
            action: action.action.clone(),
            reason,
            explanation,
        })]
    };
    let found = turn
        .rules
        .catalogue
        .find(&action.action, world.rules.edition());
    let lesson = found
        .iter()
        .find_map(|place| turn.rules.lessons[*place].as_ref());
    let mut gauges = Gauges::default();

    if let Some((cost, energy)) = energy_cost(turn, action).zip(turn.sheet.energy()) {
        if energy < cost {
            return refused(skip::no_energy(cost, energy));
        }
        gauges.energy = Some(energy - cost);
    }
    let sleep_points = turn.sheet.sleep_points();
    match (sleep_points, lesson.and_then(|lesson| lesson.kind)) {
        (Some(0), Some(SkillKind::Production)) => {
            return refused(skip::no_sleep_points());
        }
        (Some(points @ 1..), Some(_)) => gauges.sleep_points = Some(points - 1),
        _ => {}
    }

    let learns = action.failed != Some(true)
        && sleep_points != Some(0)
        && (passes_the_gate(world, turn, action, &found)
            || superseded::teaches_past_the_gate(world.rules.edition()));
    let xp = if learns {
        earned(turn, action, lesson)
    } else {
        Vec::new()
    };
    if xp.is_empty() && gauges == Gauges::default() {
        return Vec::new();
    }
    let levels = skills::levels_at_once(turn.sheet, &xp);
    [DerivedBody::EffortSpent(Effort { xp, gauges })]
        .into_iter()
        .chain(levels)
        .collect()
}

fn passes_the_gate(world: &World, turn: Turn, action: &Action, found: &[usize]) -> bool {
    let attempt = Attempt {
        action,
        block: world.planes.block(Spot::of_action(action)),
        is_stationary: turn.rules.catalogue.is_stationary(found),
        at: turn.now,
    };
    turn.rules
        .gate
        .check(&turn.player.idle, &attempt, world.rules.edition())
        .is_ok()
}

/// `None` for a swing that is free.
fn energy_cost(turn: Turn, action: &Action) -> Option<Amount> {
    let tool = turn.preset.tools.get(action.tool.as_ref()?)?;
    let level = tool
        .skill
        .as_ref()
        .map_or(0, |skill| turn.sheet.level(skill));
    let charge = action.charge.unwrap_or_default().min(tool.max_charge);
    let swing = (tool.cost.amount() - tool.per_level.amount().times(level)).max(Amount::ZERO);
    let cost = Some(swing + tool.per_charge.amount().times(charge.0))
        .filter(|cost| *cost > Amount::ZERO)?;
    Some(if action.failed == Some(true) {
        turn.preset.energy.as_ref()?.failed_swing.amount()
    } else {
        cost
    })
}

fn earned(turn: Turn, action: &Action, lesson: Option<&Lesson>) -> Vec<SkillXp> {
    let mut xp: Vec<SkillXp> = Vec::new();
    let mut add = |skill: &Id, base: Amount| {
        let perks = turn.sheet.perks().filter(|(_, perk)| perk.skill == *skill);
        let percent: u32 = perks.map(|(_, perk)| perk.modifiers.xp_percent.0).sum();
        let amount = base + Amount::from_millionths(base.times(percent).millionths() / 100);
        if amount > Amount::ZERO {
            xp.push(SkillXp {
                skill: skill.clone(),
                amount,
            });
        }
    };
    if let Some(lesson) = lesson {
        add(&lesson.skill, lesson.xp);
    }
    if let Some((combat, damage)) = turn.preset.combat.as_ref().zip(action.damage)
        && let Some((style, _)) = combat
            .styles
            .iter()
            .find(|(_, style)| style.action == action.action)
    {
        add(
            style,
            Multiplier::from(combat.xp_per_damage).apply(damage.into()),
        );
        if let Some(health) = &turn.preset.health {
            add(
                &health.skill,
                Multiplier::from(combat.health_xp_per_damage).apply(damage.into()),
            );
        }
    }
    xp
}
