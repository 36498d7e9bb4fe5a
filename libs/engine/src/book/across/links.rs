//! `[links]`, the atlas that it plays, and the tags and actions that professions name.

use tollgate_decider::check::{each, known};
use tollgate_events::{
    Count, Factor, Id, Map,
    diagnose::{Checked, between, quote, require},
    limits,
};
use tollgate_links::{
    ActionNames, Does, Effect,
    atlas::{Monster, Recipe},
};

use super::Parts;

pub(super) fn all(parts: &Parts) -> Checked {
    switches(parts).map_err(|fault| fault.under("links"))?;
    let wiring = &parts.payout.wiring;
    for food in wiring.preset_foods.iter().filter(|_| wiring.links.meals) {
        let message = format!(
            "{} is a food, and so must be in `items` to be taken from an inventory",
            quote(food)
        );
        require(
            parts.payout.items.contains_key(food),
            &["links", "meals"],
            message,
        )?;
    }
    for (id, entry) in &wiring.atlas.recipes {
        recipe(parts, id, entry)
            .map_err(|fault| parts.in_preset(&["atlas", "recipes", id], fault))?;
    }
    for (id, entry) in &wiring.atlas.monsters {
        monster(parts, id, entry)
            .map_err(|fault| parts.in_preset(&["atlas", "monsters", id], fault))?;
    }
    let tags = tags(parts);
    for (id, job) in &parts.payout.professions {
        for (table, source, boost) in job.boosts() {
            let path = ["professions", id, table, source, "boost", "tag"];
            boost
                .tag
                .iter()
                .try_for_each(|tag| known(&tags, tag, "action or recipe with the tag", &path))?;
        }
        for (name, own) in job.traits.iter().filter(|(_, own)| !own.actions.is_empty()) {
            let names = ActionNames::new(&own.actions);
            let mut entries = parts.payout.actions.iter();
            let is_fed =
                entries.any(|(key, entry)| entry.is_for(id) && entry.is_among(key, &names));
            let path = ["professions", id, "traits", name, "actions"];
            require(
                is_fed,
                &path,
                format!("nothing feeds it: no {id} action is among these"),
            )?;
        }
    }
    Ok(())
}

/// Whether the level is one that the skill has.
pub(super) fn reachable(parts: &Parts, skill: &Id, level: Count, path: &[&str]) -> Checked {
    let last = parts.preset().curve_of(skill).last();
    require(
        level.0 <= last,
        path,
        format!(
            "nobody can reach {level}, since {} ends at {last}",
            quote(skill)
        ),
    )
}

fn switches(parts: &Parts) -> Checked {
    let links = &parts.payout.links;
    let preset = parts.preset();
    for (is_on, key, has_it, what) in [
        (links.health, "health", preset.health.is_some(), "`health`"),
        (
            links.sleep_stops_job_xp,
            "sleep_stops_job_xp",
            preset.sleep_points.is_some(),
            "`sleep_points`",
        ),
        (links.atlas, "atlas", preset.atlas.is_some(), "an `atlas`"),
    ] {
        require(
            !is_on || has_it,
            &[key],
            format!("needs a preset with {what}"),
        )?;
    }
    if let Some(hours) = links.night {
        between(hours.from_hour, 0, 23, &["night", "from_hour"])?;
        between(hours.until_hour, 0, 24, &["night", "until_hour"])?;
        require(
            hours.from_hour.0 != hours.until_hour.0 % 24,
            &["night"],
            "starts and ends at the same hour",
        )?;
    }
    let is_shared = |item| parts.payout.items.contains_key(item);
    require(
        !links.towns.donations || parts.payout.wiring.town_items.iter().any(is_shared),
        &["towns", "donations"],
        "nothing can be donated: no item is in both `items` and `town.items`",
    )?;
    let of_perks = preset.perks.values().flat_map(|perk| perk.hooks.keys());
    let hooks = set_of(of_perks.chain(preset.foods.values().flat_map(|food| food.hooks.keys())));
    (links.effects.keys()).try_for_each(|hook| {
        known(
            &hooks,
            hook,
            "perk or food with the hook",
            &["effects", hook],
        )
    })?;
    let of_perks = preset.perks.iter().map(|(id, perk)| (id, &perk.hooks));
    for (source, hooks) in of_perks.chain(preset.foods.iter().map(|(id, food)| (id, &food.hooks))) {
        for (hook, value) in hooks.iter().filter(|(_, value)| **value > Factor::ONE) {
            let does = links.effects.get(hook).map(|effect| effect.does);
            let message = format!(
                "takes a share from 0 to 1, and {} gives it {value}",
                quote(source)
            );
            require(
                !matches!(does, Some(Does::Refund | Does::Double | Does::Cooldown)),
                &["effects", hook, "does"],
                message,
            )?;
        }
    }
    let tags = tags(parts);
    each("effects", &links.effects, |entry| {
        effect(parts, &tags, entry)
    })
}

fn effect(
    parts: &Parts,
    tags: &Map<Id, ()>,
    Effect {
        does,
        tag,
        item,
        skill,
    }: &Effect,
) -> Checked {
    let takes_a_tag = does.changes_yields() || matches!(does, Does::Coins | Does::Refund);
    for (key, is_given, is_taken) in [
        ("tag", tag.is_some(), takes_a_tag),
        ("item", item.is_some(), does.changes_yields()),
        ("skill", skill.is_some(), *does == Does::Level),
    ] {
        require(
            !is_given || is_taken,
            &[key],
            format!("an effect that does `{does}` takes no `{key}`"),
        )?;
    }
    require(
        skill.is_some() || *does != Does::Level,
        &["does"],
        "`level` needs a `skill`",
    )?;
    tag.iter()
        .try_for_each(|tag| known(tags, tag, "action or recipe with the tag", &["tag"]))?;
    item.iter()
        .try_for_each(|item| parts.item(item, &["item"]))?;
    skill
        .iter()
        .try_for_each(|skill| parts.skill(skill, &["skill"]))
}

fn recipe(parts: &Parts, id: &Id, recipe: &Recipe) -> Checked {
    parts.item(id, &[])?;
    let message = format!("needs 1 to {} kinds of item", limits::MOVES);
    require(
        (1..=limits::MOVES).contains(&recipe.needs.len()),
        &["needs"],
        message,
    )?;
    for (part, count) in &recipe.needs {
        parts.item(part, &["needs", part])?;
        between(*count, 1, limits::COUNT, &["needs", part])?;
    }
    reachable(parts, &recipe.skill, recipe.level, &["level"])
}

fn monster(parts: &Parts, id: &Id, monster: &Monster) -> Checked {
    monster
        .drops
        .keys()
        .try_for_each(|item| parts.item(item, &["drops", item]))?;
    let action = monster.killed_by(id);
    let names = ActionNames::new(action.as_slice());
    let is_listed = parts
        .payout
        .actions
        .iter()
        .any(|(key, entry)| entry.is_among(key, &names));
    let action = action.as_deref().unwrap_or_default();
    let message = format!(
        "nothing kills it: the catalogue has no action {}",
        quote(action)
    );
    require(is_listed, &["action"], message)?;
    let other = &parts.payout.wiring.monsters[action];
    require(
        other == id,
        &["action"],
        format!("{} kills {} too", quote(action), quote(other)),
    )
}

fn tags(parts: &Parts) -> Map<Id, ()> {
    let of_actions = parts.payout.actions.values().flat_map(|entry| &entry.tags);
    let recipes = parts.payout.wiring.atlas.recipes.values();
    set_of(of_actions.chain(recipes.flat_map(|recipe| recipe.tags.iter().chain([&recipe.skill]))))
}

pub(super) fn set_of<'a>(ids: impl Iterator<Item = &'a Id>) -> Map<Id, ()> {
    ids.map(|id| (id.clone(), ())).collect()
}
