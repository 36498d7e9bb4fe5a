//! Granted and imported XP, and applying levels.

use tollgate_decider::decision::{Decision, look_up};
use tollgate_events::{
    Amount, Id,
    derived::{DerivedBody, Effort, Gauges, LevelReached, Refill, SkillXp, SkillsImported, refuse},
    input::Import,
};

use super::Turn;
use crate::sheet::Sheet;

/// Which skills get the levels that they have earned.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Due {
    AtOnce,
    All,
}

pub(super) fn grant(turn: Turn, skill: &Id, amount: Amount) -> Decision {
    look_up(&turn.preset.skills, skill, refuse::unknown_skill)?;
    let gained = SkillXp {
        skill: skill.clone(),
        amount,
    };
    let levels = levels_at_once(turn, std::slice::from_ref(&gained));
    Ok([DerivedBody::SkillTrained(gained)]
        .into_iter()
        .chain(levels)
        .collect())
}

/// Levels hold at once, in any preset.
pub(super) fn import(turn: Turn, import: &Import) -> Option<DerivedBody> {
    let import = import.given();
    let known = import.skills.iter().filter(|(skill, xp)| {
        turn.preset.skills.contains_key(*skill) && xp.amount() > Amount::ZERO
    });
    let xp: Vec<_> = known
        .map(|(skill, xp)| SkillXp {
            skill: skill.clone(),
            amount: xp.amount(),
        })
        .collect();
    let reached = |SkillXp { skill, amount }: &SkillXp| {
        Some(LevelReached {
            skill: skill.clone(),
            level: turn.sheet.levels_due(skill, *amount).next_back()?,
        })
    };
    let levels = xp.iter().filter_map(reached).collect();
    (!xp.is_empty()).then_some(DerivedBody::SkillsImported(SkillsImported { xp, levels }))
}

/// The effort, unless it changes nothing, and then the levels that it brings at once.
pub(super) fn after_effort(turn: Turn, effort: Effort) -> Vec<DerivedBody> {
    if effort.xp.is_empty() && effort.gauges == Gauges::default() {
        return Vec::new();
    }
    let levels = levels_at_once(turn, &effort.xp);
    [DerivedBody::EffortSpent(effort)]
        .into_iter()
        .chain(levels)
        .collect()
}

fn levels_at_once(turn: Turn, gained: &[SkillXp]) -> Vec<DerivedBody> {
    if turn.due == Due::All || turn.preset.has_levels_at_once() {
        apply_levels(turn.sheet, gained, turn.due)
    } else {
        Vec::new()
    }
}

/// A `level.reached` for each level that the player has earned once `gained` is added, and what comes with it.
pub(super) fn apply_levels(sheet: Sheet, gained: &[SkillXp], due: Due) -> Vec<DerivedBody> {
    let mut bodies = Vec::new();
    let mut refills = false;
    for (skill, entry) in &sheet.preset.skills {
        if due == Due::AtOnce && sheet.preset.curve_of(skill).overnight {
            continue;
        }
        let more = gained
            .iter()
            .filter(|xp| xp.skill == *skill)
            .map(|xp| xp.amount)
            .sum();
        let reached = |level| {
            DerivedBody::LevelReached(LevelReached {
                skill: skill.clone(),
                level,
            })
        };
        let levels = sheet.levels_due(skill, more);
        // The quick levels of another curve would make energy no limit at all.
        refills |= entry.curve.is_none() && !levels.is_empty();
        bodies.extend(levels.map(reached));
    }
    if refills
        && sheet
            .preset
            .energy
            .as_ref()
            .is_some_and(|energy| energy.refills_on_level_up)
    {
        let gauges = Gauges {
            energy: sheet.max_energy(),
            ..Gauges::default()
        };
        bodies.push(DerivedBody::GaugesRefilled(Refill {
            by: Id::literal("level_up"),
            gauges,
        }));
    }
    bodies
}
