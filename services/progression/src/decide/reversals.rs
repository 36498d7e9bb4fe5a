//! Taking skill XP back, with the levels and perks that it had earned, and giving it again. Payout answers the order itself.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Amount, Id, Map,
    derived::{DerivedBody, LevelReached, PerkGained, SkillXp},
    input::Undone,
};

use super::skills::{self, Due};
use crate::{sheet::Sheet, state::World};

pub(super) fn reverse(world: &World, undone: Option<&Undone>) -> Addressed {
    let parts = undone.iter().flat_map(|undone| &undone.parts);
    let mut lost = Map::<(&Id, &Id), Amount>::default();
    for part in parts.filter(|part| !world.reversed.has(part)) {
        for xp in &part.skills {
            *lost.entry((&part.of.player, &xp.skill)).or_default() += xp.amount;
        }
    }
    let mut addressed = Vec::new();
    for ((id, skill), amount) in lost {
        let sheet = Sheet {
            preset: &world.rules.preset,
            player: world.player(id),
        };
        let bodies = untrain(sheet, skill, amount.min(sheet.xp(skill)));
        addressed.extend(bodies.into_iter().map(|body| (Some(id.clone()), body)));
    }
    addressed
}

/// Levels come as they did the first time. A perk that was lost is the player's to choose again.
pub(super) fn restore(world: &World, undone: Option<&Undone>) -> Addressed {
    let parts = undone.iter().flat_map(|undone| undone.restorable());
    let mut gained = Map::<&Id, Vec<SkillXp>>::default();
    for part in parts.filter(|part| world.reversed.was_taken(part)) {
        let own = gained.entry(&part.of.player).or_default();
        own.extend_from_slice(&part.skills);
    }
    let mut addressed = Vec::new();
    for (id, gained) in gained {
        let sheet = Sheet {
            preset: &world.rules.preset,
            player: world.player(id),
        };
        let levels = skills::apply_levels(sheet, &gained, Due::AtOnce);
        let bodies = gained.into_iter().map(DerivedBody::SkillTrained);
        addressed.extend(bodies.chain(levels).map(|body| (Some(id.clone()), body)));
    }
    addressed
}

fn untrain(sheet: Sheet, skill: &Id, amount: Amount) -> Vec<DerivedBody> {
    if amount == Amount::ZERO {
        return Vec::new();
    }
    let mut bodies = vec![DerivedBody::SkillUntrained(SkillXp {
        skill: skill.clone(),
        amount,
    })];
    let levels = sheet.preset.curve_of(skill);
    let held = sheet.level(skill);
    let level = levels.earned_by(sheet.xp(skill) - amount);
    // A level that an earlier book's lower curve gave was not earned by this XP.
    if level < held && held <= levels.earned_by(sheet.xp(skill)) {
        bodies.push(DerivedBody::LevelLost(LevelReached {
            skill: skill.clone(),
            level,
        }));
        let out_of_reach = sheet
            .perks()
            .filter(|(_, perk)| perk.skill == *skill && perk.level.0 > level);
        bodies.extend(out_of_reach.map(|(perk, _)| {
            DerivedBody::PerkLost(PerkGained {
                perk: perk.clone(),
                skill: skill.clone(),
            })
        }));
    }
    bodies
}
