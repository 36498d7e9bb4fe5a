//! What makes a preset unable to work, beyond its shape.
//!
//! Only a book on its way into the log is checked. So the rules may rely on edition 1's checks, and on a later
//! edition's only for the books that it admitted.

use tollgate_decider::check::{above_zero, each, known, no_circle, share};
use tollgate_events::{
    Amount, Count, Edition, Id, Map,
    diagnose::{Checked, Fault, between, quote, require, suggest},
};

use tollgate_links::Wiring;

use super::{Atlas, Book, Levels, OFF, Perk, Preset};

/// A grant can announce every level at once, so their number is bounded.
const MAX_LEVELS: usize = 1000;
const MAX_INCLUDES: usize = 16;
const MAX_CURVES: usize = 32;
const MAX_XP_PERCENT: u32 = 1000;
const MAX_DODGE_SLOTS: usize = 100;

/// Every edition so far has the same checks. A new one must not refuse an export of an earlier edition's world.
pub(super) fn all(
    Book {
        progression,
        actions,
        ..
    }: &Book,
    wiring: &Wiring,
    _: Edition,
) -> Checked {
    let presets = &progression.presets;
    require(
        !presets.contains_key(&OFF),
        &["progression", "presets", "off"],
        "that name means no preset",
    )?;
    // First those that stand alone, so that a fault is blamed on the preset that has it.
    let alone = |own: &Preset| {
        if own.includes.is_empty() {
            preset(own)
        } else {
            includes(presets, own)
        }
    };
    let whole = |own: &Preset| {
        if own.includes.is_empty() {
            Ok(())
        } else {
            preset(&own.whole(presets))
        }
    };
    each("presets", presets, alone)
        .and_then(|()| each("presets", presets, whole))
        .map_err(|fault| fault.under("progression"))?;
    if progression.preset == OFF {
        return Ok(());
    }
    known(
        presets,
        &progression.preset,
        "preset",
        &["progression", "preset"],
    )?;
    let is_shared = |food: &&Id| wiring.town_foods.contains(*food) && !wiring.links.meals;
    if let Some(food) = wiring.preset_foods.iter().find(is_shared) {
        let path = ["progression", "presets", &progression.preset, "foods", food];
        return Err(Fault::value(
            &path,
            "`town.foods` has it too, and one meal restores both only with `links.meals`",
        ));
    }
    // The catalogue serves every preset, so only a skill that none of them has is surely a typo.
    let wholes = Vec::from_iter(presets.values().map(|own| own.whole(presets)));
    let skills = || {
        let all = wholes.iter().flat_map(|preset| &preset.skills);
        all.map(|(id, skill)| skill.follows.as_ref().unwrap_or(id))
    };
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

fn includes(presets: &Map<Id, Preset>, own: &Preset) -> Checked {
    let message = format!("has over {MAX_INCLUDES} presets, the limit");
    require(own.includes.len() <= MAX_INCLUDES, &["includes"], message)?;
    own.includes
        .iter()
        .enumerate()
        .try_for_each(|(place, include)| {
            let place = place.to_string();
            let path = ["includes", &place, "preset"];
            known(presets, &include.preset, "preset", &path)?;
            let other = &presets[&include.preset];
            require(
                other.includes.is_empty(),
                &path,
                "includes others itself; list those here",
            )?;
            let Some(prefix) = &include.prefix else {
                return Ok(());
            };
            let path = ["includes", &place, "prefix"];
            require(
                other.has_only_skills_and_perks(),
                &path,
                "only suits a preset whose skills no mechanic names",
            )?;
            let fits = |skill| format!("{prefix}{skill}").parse::<Id>().is_ok();
            require(
                other.skills.keys().all(fits),
                &path,
                "makes a skill's id too long",
            )
        })
}

fn curve(levels: &Levels) -> Checked {
    let xp = &levels.xp;
    between(levels.first, 0, MAX_LEVELS as u32, &["first"])?;
    require(
        xp.len() <= MAX_LEVELS,
        &["xp"],
        "has over 1,000 levels, the limit",
    )?;
    let rises = xp.is_sorted_by(|lower, higher| lower < higher)
        && xp.iter().all(|xp| xp.amount() > Amount::ZERO);
    require(
        rises,
        &["xp"],
        "the curve does not rise: each level must take more XP than the one before",
    )
}

fn preset(preset: &Preset) -> Checked {
    let skill = |id: &Id, path: &[&str]| known(&preset.skills, id, "skill", path);
    curve(&preset.levels).map_err(|fault| fault.under("levels"))?;
    let message = format!("has over {MAX_CURVES} curves, the limit");
    require(preset.curves.len() <= MAX_CURVES, &["curves"], message)?;
    each("curves", &preset.curves, curve)?;
    each("skills", &preset.skills, |entry| {
        (entry.curve.iter()).try_for_each(|id| known(&preset.curves, id, "curve", &["curve"]))
    })?;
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
        (health.plus.keys()).try_for_each(|id| skill(id, &["health", "plus", id]))?;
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
    if let Some(worship) = &preset.worship {
        each("abilities", &worship.abilities, |ability| {
            let acts_on_health = ability.heals.amount() > Amount::ZERO || ability.wards.is_some();
            require(
                !acts_on_health || preset.health.is_some(),
                &[],
                "acts on health, and the preset has none",
            )?;
            ability.wards.iter().try_for_each(|wards| {
                share(wards.factor, &["wards", "factor"])?;
                above_zero(wards.hits, &["wards", "hits"])
            })
        })
        .map_err(|fault| fault.under("worship"))?;
    }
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
    between(
        perk.level,
        0,
        preset.curve_of(&perk.skill).last(),
        &["level"],
    )?;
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
