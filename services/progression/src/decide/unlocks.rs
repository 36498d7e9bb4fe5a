//! Perks and achievements: each is taken once, and for good.

use tollgate_decider::decision::{Decision, look_up};
use tollgate_events::{
    Id,
    derived::{AchievementEarned, DerivedBody, PerkGained, RefusalReason},
    diagnose::quote,
};

use super::Turn;
use crate::rules::Achievement;

pub(super) fn perk(turn: Turn, id: &Id) -> Decision {
    let perk = look_up(&turn.preset.perks, id, "perk", RefusalReason::UnknownPerk)?;
    if turn.player.extras.perks.contains(id) {
        return Err(
            RefusalReason::PerkTaken.because(format!("the player has {} already", quote(id)))
        );
    }
    turn.require_level(&perk.skill, perk.level, id)?;
    if let Some(parent) = perk
        .parent
        .as_ref()
        .filter(|parent| !turn.player.extras.perks.contains(parent))
    {
        return Err(RefusalReason::WrongParent.because(format!(
            "{} comes under {}",
            quote(id),
            quote(parent)
        )));
    }
    if let Some(rival) = turn.sheet.rival_of(perk) {
        return Err(RefusalReason::ChoiceMade
            .because(format!("{} was chosen instead, for good", quote(rival))));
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
    } = look_up(
        &turn.preset.achievements,
        id,
        "achievement",
        RefusalReason::UnknownAchievement,
    )?;
    let held = &turn.player.extras.achievements;
    if held.contains(id) {
        return Err(
            RefusalReason::AchievementHeld.because(format!("the player has {} already", quote(id)))
        );
    }
    if let Some(before) = after.as_ref().filter(|before| !held.contains(before)) {
        return Err(RefusalReason::TierLocked.because(format!(
            "{} comes after {}",
            quote(id),
            quote(before)
        )));
    }
    let earned = AchievementEarned {
        achievement: id.clone(),
        sleep_points: *sleep_points,
        damage: *damage,
    };
    Ok(vec![DerivedBody::AchievementEarned(earned)])
}
