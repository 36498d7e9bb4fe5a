//! Granted and imported XP, and applying levels.

use tollgate_decider::decision::{Decision, look_up};
use tollgate_events::{
    Amount, Id,
    derived::{DerivedBody, Gauges, LevelReached, Refill, SkillXp, SkillsImported, refuse},
    input::{Import, XpGrant},
};

use super::Turn;
use crate::sheet::Sheet;

pub(super) fn grant(turn: Turn, grant: &XpGrant) -> Decision {
    // A profession's XP is payout's to give.
    let Some(skill) = &grant.skill else {
        return Ok(Vec::new());
    };
    look_up(&turn.preset.skills, skill, refuse::unknown_skill)?;
    let gained = SkillXp {
        skill: skill.clone(),
        amount: grant.amount,
    };
    let levels = levels_at_once(turn.sheet, std::slice::from_ref(&gained));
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

pub(super) fn levels_at_once(sheet: Sheet, gained: &[SkillXp]) -> Vec<DerivedBody> {
    if sheet.preset.levels.overnight {
        Vec::new()
    } else {
        apply_levels(sheet, gained)
    }
}

/// A `level.reached` for each level that the player has earned once `gained` is added, and what comes with it.
pub(super) fn apply_levels(sheet: Sheet, gained: &[SkillXp]) -> Vec<DerivedBody> {
    let mut bodies = Vec::new();
    for skill in sheet.preset.skills.keys() {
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
        bodies.extend(sheet.levels_due(skill, more).map(reached));
    }
    if !bodies.is_empty()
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
