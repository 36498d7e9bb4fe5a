//! Perks and achievements: each is taken once, and only a reversal takes it away.

use tollgate_decider::decision::{Decision, look_up};
use tollgate_events::{
    Id,
    derived::{AchievementEarned, DerivedBody, PerkGained, refuse},
};

use super::Turn;
use crate::rules::Achievement;

pub(super) fn perk(turn: Turn, id: &Id) -> Decision {
    let perk = look_up(&turn.preset.perks, id, refuse::unknown_perk)?;
    if turn.player.extras.perks.contains(id) {
        return Err(refuse::perk_taken(id));
    }
    turn.require_level(&perk.skill, perk.level, id)?;
    if let Some(parent) = perk
        .parent
        .as_ref()
        .filter(|parent| !turn.player.extras.perks.contains(parent))
    {
        return Err(refuse::wrong_parent(id, parent));
    }
    if let Some(rival) = turn.sheet.rival_of(perk) {
        return Err(refuse::choice_made(rival));
    }
    Ok(vec![DerivedBody::PerkGained(PerkGained {
        perk: id.clone(),
        skill: perk.skill.clone(),
    })])
}

pub(super) fn achievement(turn: Turn, id: &Id) -> Decision {
    let Achievement {
        after,
        sleep_points,
        damage,
        ..
    } = look_up(&turn.preset.achievements, id, refuse::unknown_achievement)?;
    let holds = |id| turn.player.extras.achievement(id).is_some();
    if holds(id) {
        return Err(refuse::achievement_held(id));
    }
    if let Some(before) = after.as_ref().filter(|before| !holds(before)) {
        return Err(refuse::tier_locked(id, before));
    }
    let earned = AchievementEarned {
        achievement: id.clone(),
        sleep_points: *sleep_points,
        damage: *damage,
    };
    Ok(vec![DerivedBody::AchievementEarned(earned)])
}

pub(super) fn take_back(turn: Turn, id: &Id) -> Option<DerivedBody> {
    turn.player
        .extras
        .achievement(id)
        .cloned()
        .map(DerivedBody::AchievementLost)
}
