//! `profile.imported`. An import stands beside what the player has earned, and never touches it.

use tollgate_decider::decision::{Decision, look_up};
use tollgate_events::{
    Timestamp,
    derived::{DerivedBody, ProfileChange, ProfileUpdated, refuse},
    input::Profile,
};

use super::Turn;

pub(super) fn import(turn: Turn, profile: &Profile, at: Timestamp) -> Decision {
    for (id, skill) in profile.skills.iter().flatten() {
        look_up(&turn.preset.skills, id, refuse::unknown_skill)?;
        let curve = turn.preset.curve_of(id);
        let levels = curve.first.0..=curve.last();
        if let Some(level) = skill.level.filter(|level| !levels.contains(&level.0)) {
            return Err(refuse::invalid_skill_level(
                id,
                level,
                levels.start(),
                levels.end(),
            ));
        }
    }
    let change =
        if Some(profile.requested_at.unwrap_or(at)) < turn.player.extras.profile_requested_at {
            ProfileChange::Superseded
        } else if profile.failed != Some(true) {
            ProfileChange::Replaced
        } else if turn
            .player
            .extras
            .import
            .as_ref()
            .is_some_and(|last| last.profile.username == profile.username)
        {
            ProfileChange::RefreshFailed
        } else {
            ProfileChange::Cleared
        };
    Ok(vec![DerivedBody::ProfileUpdated(ProfileUpdated { change })])
}
