//! Which skills an entry of the catalogue trains.

use smallvec::SmallVec;
use tollgate_events::{Amount, Id};

use super::{CatalogueAction, Preset, SkillKind};

pub(crate) struct Lesson {
    pub skill: Id,
    pub xp: Amount,
    pub kind: Option<SkillKind>,
}

/// One at most for each curve.
pub(crate) type Lessons = SmallVec<[Lesson; 1]>;

pub(super) fn of(preset: &Preset, action: &CatalogueAction) -> Lessons {
    let curves = [None].into_iter().chain(preset.curves.keys().map(Some));
    curves
        .filter_map(|curve| on_curve(preset, curve, action))
        .collect()
}

fn on_curve(preset: &Preset, curve: Option<&Id>, action: &CatalogueAction) -> Option<Lesson> {
    let skills = || (preset.skills.iter()).filter(|(_, skill)| skill.curve.as_ref() == curve);
    let by_profession = skills().find(|(_, skill)| {
        action
            .profession
            .iter()
            .any(|id| skill.professions.contains(id))
    });
    let ((id, skill), xp) = match by_profession {
        Some(found) => (found, action.skill_xp.unwrap_or(action.xp)),
        None => {
            let named = action.skill.as_ref()?;
            let found =
                skills().find(|(id, skill)| skill.follows.as_ref().unwrap_or(id) == named)?;
            // With no profession there is no job XP, so `xp` can only mean the skill's.
            let own = action.profession.is_none().then_some(action.xp);
            (found, action.skill_xp.or(own).unwrap_or_default())
        }
    };
    Some(Lesson {
        skill: id.clone(),
        xp: xp.amount(),
        kind: skill.kind,
    })
}
