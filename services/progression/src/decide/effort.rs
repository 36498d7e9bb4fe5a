//! An action: what it costs in energy or sleep points, and the skill XP that it gives.

use tollgate_bonus::Occasion;
use tollgate_events::{
    Amount, Count, Id, Multiplier,
    derived::{DerivedBody, Effort, EffortRefused, Gauges, SkillXp, Unpaid, skip},
    input::Action,
};
use tollgate_gate::{Attempt, Found, Spot};

use super::{Turn, effects, skills, superseded};
use crate::{
    rules::{Lesson, SkillKind},
    state::World,
};

pub(super) fn spend(
    world: &World,
    turn: Turn,
    action: &Action,
    utc_offset_s: i32,
) -> Vec<DerivedBody> {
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
    let teacher = turn.rules.teacher(&found);
    let lessons = teacher.map_or(&[][..], |place| &turn.rules.lessons[place]);
    let mut gauges = Gauges::default();

    let swing = energy_cost(turn, action).zip(turn.sheet.energy());
    if let Some((cost, energy)) = swing {
        if energy < cost {
            return refused(skip::no_energy(cost, energy));
        }
        gauges.energy = Some(energy - cost);
    }
    let sleep_points = turn.sheet.sleep_points();
    match (sleep_points, lessons.iter().find_map(|lesson| lesson.kind)) {
        (Some(0), Some(SkillKind::Production)) => {
            return refused(skip::no_sleep_points());
        }
        (Some(points @ 1..), Some(_)) => gauges.sleep_points = Some(points - 1),
        _ => {}
    }

    let learns = action.failed != Some(true)
        && sleep_points != Some(0)
        && (passes_the_gate(world, turn, action, &found, teacher)
            || superseded::teaches_past_the_gate(world.rules.edition()));
    let member =
        (turn.player.memberships).of(turn.id, &turn.rules.audiences, world.draw_key, turn.now);
    let occasion = Occasion {
        member: &member,
        facts: action.facts.as_ref(),
        utc_offset_s,
        clock: world.clock,
    };
    let mut bonuses = Vec::new();
    let mut boost = Multiplier::ONE;
    if let Some(place) = teacher.or(found.entries().next()).filter(|_| learns) {
        for (name, bonus) in turn.rules.bonuses.applying(place, &occasion) {
            bonuses.push(name.clone());
            boost = boost * bonus.on_skill_xp();
        }
    }
    let xp = if learns {
        earned(turn, action, lessons, &boost)
    } else {
        Vec::new()
    };
    let mut bodies = skills::after_effort(
        turn,
        Effort {
            xp,
            gauges,
            energy_cost: swing
                .map(|(cost, _)| cost)
                .filter(|_| !superseded::leaves_out_energy_cost(world.rules.edition())),
            bonuses,
        },
    );
    bodies.extend(effects::on_action(turn, action, found.entries()));
    bodies
}

fn passes_the_gate(
    world: &World,
    turn: Turn,
    action: &Action,
    found: &Found,
    teacher: Option<usize>,
) -> bool {
    let attempt = Attempt {
        player: turn.id,
        action,
        block: world.planes.block(Spot::of_action(action)),
        found,
        at: turn.now,
    };
    let cooldown = teacher.and_then(|place| turn.rules.block_cooldowns.get(&place));
    let ready_at = |(key, cooldown_s): &_| {
        world
            .cooldowns
            .ready_at(attempt.block, key, *cooldown_s, turn.now)
    };
    cooldown.and_then(ready_at).is_none()
        && turn
            .rules
            .gate
            .check(
                &turn.player.idle,
                &world.placements,
                &attempt,
                world.rules.edition(),
            )
            .is_ok()
}

/// `None` for a swing that is free.
fn energy_cost(turn: Turn, action: &Action) -> Option<Amount> {
    let tool = turn.preset.tools.get(action.tool.as_ref()?)?;
    let level = tool
        .skill
        .as_ref()
        .map_or(0, |skill| turn.level_in_costs(skill));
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

fn earned(turn: Turn, action: &Action, lessons: &[Lesson], boost: &Multiplier) -> Vec<SkillXp> {
    let mut xp: Vec<SkillXp> = Vec::new();
    let mut add = |skill: &Id, each: Amount, multiplier: &Multiplier| {
        // Only a count can take it past the limit.
        let base = multiplier
            .apply_to_action(each)
            .unwrap_or(Amount::MAX_FROM_ONE_ACTION);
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
    for lesson in lessons {
        add(
            &lesson.skill,
            lesson.xp.times(Count::or_one(action.count)),
            boost,
        );
    }
    if let Some((combat, damage)) = turn.preset.combat.as_ref().zip(action.damage)
        && let Some((style, _)) = combat
            .styles
            .iter()
            .find(|(_, style)| style.action == action.action)
    {
        add(
            style,
            damage.into(),
            &(boost.clone() * combat.xp_per_damage),
        );
        if let Some(health) = &turn.preset.health {
            let rate = boost.clone() * combat.health_xp_per_damage;
            let own = health.plus.is_empty().then_some(&health.skill);
            for skill in own.into_iter().chain(health.plus.keys()) {
                add(skill, damage.into(), &rate);
            }
        }
    }
    xp
}
