use serde_json::json;
use tollgate_decider::decision::no_such;
use tollgate_events::{Amount, Quantity};

use super::{Asked, Calculated};

/// The level for some XP, and the XP to go to the next or to `target`.
pub(super) fn progress(asked: &Asked) -> Calculated {
    let skill = asked.text("skill").ok();
    if let Some(skill) = skill.filter(|skill| !asked.preset.skills.contains_key(*skill)) {
        return Err(no_such("skill", skill, asked.preset.skills.keys()));
    }
    if skill.is_none() && !asked.preset.curves.is_empty() {
        return Err("the preset has several curves; give the `skill`".into());
    }
    let levels = asked.preset.curve_of(skill.unwrap_or_default());
    let xp = match (asked.number::<Quantity>("xp")?, skill) {
        (Some(xp), _) => xp.amount(),
        (None, Some(skill)) => (asked.player.skills.get(skill).and_then(|known| known.xp))
            .ok_or("the player's XP is not known; give it as `xp`")?,
        (None, None) => return Err("give `xp`, or a player and a `skill`".into()),
    };
    let curve = skill.and_then(|skill| asked.preset.skills[skill].curve.as_ref());
    for key in ["first", "xp"] {
        match curve {
            Some(curve) => asked.read(&["curves", curve, key]),
            None => asked.read(&["levels", key]),
        }
    }
    let level = levels.earned_by(xp);
    let target = asked
        .level_argument("target", levels)?
        .or((level < levels.last()).then_some(level + 1));
    let target_xp = target.and_then(|target| levels.xp_for(target));
    let xp_to_go = target_xp.map(|needed| (needed - xp).max(Amount::ZERO));
    Ok(
        json!({ "xp": xp, "level": level, "target": target, "target_xp": target_xp, "xp_to_go": xp_to_go }),
    )
}

/// From levels alone.
pub(super) fn damage_bonus(asked: &Asked) -> Calculated {
    let combat = asked
        .preset
        .combat
        .as_ref()
        .ok_or("the preset has no combat")?;
    let (style, _) = asked.entry("style", &["combat", "styles"], &combat.styles)?;
    asked.read(&["combat", "levels_per_damage"]);
    Ok(
        json!({ "style": style, "damage_bonus": asked.required_level(style)? / combat.levels_per_damage.0 }),
    )
}
