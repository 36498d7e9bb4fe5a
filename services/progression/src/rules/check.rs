//! What makes a preset unable to work, beyond its shape.
//!
//! Only a book on its way into the log is checked. So the rules may rely on edition 1's checks, and on a later
//! edition's only for the books that it admitted.

use tollgate_decider::check::{above_zero, each, known, no_circle, share};
use tollgate_events::{
    Amount, Count, Edition, Id, Map,
    diagnose::{Checked, Fault, between, quote, require, suggest},
};

use super::{Atlas, Book, OFF, Perk, Preset};

/// A grant can announce every level at once, so their number is bounded.
const MAX_LEVELS: usize = 1000;
const MAX_XP_PERCENT: u32 = 1000;
const MAX_DODGE_SLOTS: usize = 100;

/// Every edition so far has the same checks. A new one must not refuse an export of an earlier edition's world.
pub(super) fn all(
    Book {
        progression,
        actions,
        town,
        ..
    }: &Book,
    _: Edition,
) -> Checked {
    let presets = &progression.presets;
    require(
        !presets.contains_key(&OFF),
        &["progression", "presets", "off"],
        "that name means no preset",
    )?;
    each("presets", presets, preset).map_err(|fault| fault.under("progression"))?;
    if progression.preset == OFF {
        return Ok(());
    }
    known(
        presets,
        &progression.preset,
        "preset",
        &["progression", "preset"],
    )?;
    if let Some(food) = presets[&progression.preset]
        .foods
        .keys()
        .find(|food| town.foods.contains_key(*food))
    {
        let path = ["progression", "presets", &progression.preset, "foods", food];
        return Err(Fault::value(
            &path,
            "`town.foods` has it too, and one service must answer for each food",
        ));
    }
    // The catalogue serves every preset, so only a skill that none of them has is surely a typo.
    let skills = || presets.values().flat_map(|preset| preset.skills.keys());
    each("actions", actions, |action| match &action.skill {
        Some(skill) if skills().all(|known| known != skill) => {
            let hint = suggest(skill, skills().map(Id::as_str));
            Err(Fault::value(
                &["skill"],
                format!("no preset has the skill {}{hint}", quote(skill)),
            ))
        }
        _ => Ok(()),
    })
}

fn preset(preset: &Preset) -> Checked {
    let skill = |id: &Id, path: &[&str]| known(&preset.skills, id, "skill", path);
    let xp = &preset.levels.xp;
    between(
        preset.levels.first,
        0,
        MAX_LEVELS as u32,
        &["levels", "first"],
    )?;
    require(
        xp.len() <= MAX_LEVELS,
        &["levels", "xp"],
        "has over 1,000 levels, the limit",
    )?;
    let rises = xp.is_sorted_by(|lower, higher| lower < higher)
        && xp.iter().all(|xp| xp.amount() > Amount::ZERO);
    require(
        rises,
        &["levels", "xp"],
        "the curve does not rise: each level must take more XP than the one before",
    )?;

    require(
        preset.tools.is_empty() || preset.energy.is_some(),
        &["energy"],
        "is required with `tools`",
    )?;
    each("tools", &preset.tools, |tool| {
        tool.skill.iter().try_for_each(|id| skill(id, &["skill"]))
    })?;
    if let Some(health) = &preset.health {
        skill(&health.skill, &["health", "skill"])?;
        let alive = !health.by_level.is_empty() && !health.by_level.contains(&Count(0));
        require(
            alive,
            &["health", "by_level"],
            "needs a first value, and each above zero",
        )?;
    }
    if let Some(knockout) = &preset.knockout {
        require(
            preset.health.is_some(),
            &["health"],
            "is required with `knockout`",
        )?;
        above_zero(knockout.health, &["knockout", "health"])?;
        share(knockout.fine.rate, &["knockout", "fine", "rate"])?;
        share(
            knockout.mines_fine.rate,
            &["knockout", "mines_fine", "rate"],
        )?;
    }
    if let Some(night) = &preset.night {
        above_zero(
            night.restores_nothing_after_min,
            &["night", "restores_nothing_after_min"],
        )?;
        share(night.passed_out_energy, &["night", "passed_out_energy"])?;
        share(
            night.passed_out_fine.rate,
            &["night", "passed_out_fine", "rate"],
        )?;
    }
    each("perks", &preset.perks, |entry| perk(preset, entry))?;
    no_circle("perks", &preset.perks, |perk| perk.parent.iter())?;
    if let Some(combat) = &preset.combat {
        combat
            .styles
            .keys()
            .try_for_each(|id| skill(id, &["combat", "styles", id]))?;
        above_zero(combat.levels_per_damage, &["combat", "levels_per_damage"])?;
    }
    preset
        .run
        .iter()
        .try_for_each(|run| skill(&run.skill, &["run", "skill"]))?;
    preset
        .worship
        .iter()
        .try_for_each(|worship| skill(&worship.skill, &["worship", "skill"]))?;
    if let Some(dodge) = &preset.dodge {
        skill(&dodge.skill, &["dodge", "skill"])?;
        require(
            dodge.slots_from.len() <= MAX_DODGE_SLOTS,
            &["dodge", "slots_from"],
            "has over 100 slots, the limit",
        )?;
    }
    let achievements = &preset.achievements;
    each("achievements", achievements, |entry| {
        entry
            .after
            .iter()
            .try_for_each(|id| known(achievements, id, "achievement", &["after"]))
    })?;
    no_circle("achievements", achievements, |entry| entry.after.iter())?;
    preset
        .atlas
        .iter()
        .try_for_each(|tables| atlas(preset, tables).map_err(|fault| fault.under("atlas")))
}

fn perk(preset: &Preset, perk: &Perk) -> Checked {
    known(&preset.skills, &perk.skill, "skill", &["skill"])?;
    between(perk.level, 0, preset.levels.last(), &["level"])?;
    perk.parent
        .iter()
        .try_for_each(|parent| known(&preset.perks, parent, "perk", &["parent"]))?;
    between(
        perk.modifiers.xp_percent,
        0,
        MAX_XP_PERCENT,
        &["modifiers", "xp_percent"],
    )?;
    let does_something = perk.modifiers != Default::default() || !perk.hooks.is_empty();
    require(
        does_something,
        &[],
        "does nothing; give it `modifiers` or `hooks`",
    )
}

fn atlas(preset: &Preset, atlas: &Atlas) -> Checked {
    let skill = |id: &Id, path: &[&str]| known(&preset.skills, id, "skill", path);
    let levels =
        |levels: &Map<Id, Count>| levels.keys().try_for_each(|id| skill(id, &["levels", id]));
    each("equipment", &atlas.equipment, |item| levels(&item.levels))?;
    each("recipes", &atlas.recipes, |recipe| {
        skill(&recipe.skill, &["skill"])?;
        recipe
            .makes
            .map_or(Ok(()), |makes| above_zero(makes, &["makes"]))
    })?;
    no_circle("recipes", &atlas.recipes, |recipe| recipe.needs.keys())?;
    each("monsters", &atlas.monsters, |monster| {
        monster
            .weakness
            .iter()
            .try_for_each(|id| skill(id, &["weakness"]))?;
        each("drops", &monster.drops, |chance| share(*chance, &[]))
    })?;
    each("quests", &atlas.quests, |quest| {
        levels(&quest.levels)?;
        quest
            .after
            .iter()
            .try_for_each(|id| known(&atlas.quests, id, "quest", &["after"]))
    })?;
    no_circle("quests", &atlas.quests, |quest| quest.after.iter())?;
    if let Some(mining) = &atlas.mining {
        skill(&mining.skill, &["mining", "skill"])?;
        above_zero(mining.levels_per_tick, &["mining", "levels_per_tick"])?;
        above_zero(
            mining.slow_levels_per_tick,
            &["mining", "slow_levels_per_tick"],
        )?;
    }
    let Some(woodcutting) = &atlas.woodcutting else {
        return Ok(());
    };
    skill(&woodcutting.skill, &["woodcutting", "skill"])?;
    let trees = each("trees", &woodcutting.trees, |tree| {
        let rises =
            !tree.levels.is_empty() && tree.levels.is_sorted_by(|lower, higher| lower < higher);
        require(
            rises,
            &["levels"],
            "needs a first level, and each above the one before",
        )?;
        each("ticks", &tree.ticks, |ticks| {
            require(
                ticks.len() == tree.levels.len(),
                &[],
                "needs a value for each of `levels`",
            )
        })
    });
    trees.map_err(|fault| fault.under("woodcutting"))
}
