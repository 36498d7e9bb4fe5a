//! What makes the section unable to work, beyond its shape.
//!
//! Only a book on its way into the log is checked. So the rules may rely on edition 1's checks, and on a later
//! edition's only for the books that it admitted.

use tollgate_decider::check::{above_zero, each, known, no_circle, share};
use tollgate_events::{
    Amount, Edition, Factor, Id, Map,
    diagnose::{Checked, between, require},
};

use super::{Building, POLE, Rules};

/// A town's map is one event, and each night looks at all of it.
const MAX_RADIUS: u32 = 20;
const MAX_HOURS: u32 = 100_000;
const MAX_VITAL: Amount = Amount::whole(10_000);

/// Every edition so far has the same checks. A new one must not refuse an export of an earlier edition's world.
pub(super) fn all(rules: &Rules, _: Edition) -> Checked {
    let Rules {
        founding,
        vitals,
        hordes,
        sentry,
        map,
        search,
        relays,
        ..
    } = rules;
    require(
        founding.power.amount() > Amount::ZERO,
        &["founding", "power"],
        "must be above zero",
    )?;
    let is_in_limits = (Amount::whole(1)..=MAX_VITAL).contains(&vitals.full.amount());
    require(
        is_in_limits,
        &["vitals", "full"],
        "is outside the limits, 1 to 10000",
    )?;
    between(
        vitals.starves_after_h,
        0,
        MAX_HOURS,
        &["vitals", "starves_after_h"],
    )?;
    between(
        vitals.parches_after_h,
        0,
        MAX_HOURS,
        &["vitals", "parches_after_h"],
    )?;
    between(map.radius, 1, MAX_RADIUS, &["map", "radius"])?;
    require(
        map.biomes.values().any(|biome| biome.weight.0 > 0),
        &["map", "biomes"],
        "some biome needs a weight above zero",
    )?;
    for (chance, path) in [
        (hordes.spawn_chance, ["hordes", "spawn_chance"]),
        (
            hordes.spawn_per_night.unwrap_or(Factor::ZERO),
            ["hordes", "spawn_per_night"],
        ),
        (
            hordes.spawn_per_level.unwrap_or(Factor::ZERO),
            ["hordes", "spawn_per_level"],
        ),
        (search.chance, ["search", "chance"]),
        (search.dark_chance, ["search", "dark_chance"]),
        (relays.chance, ["relays", "chance"]),
        (relays.cut, ["relays", "cut"]),
        (relays.later_cut, ["relays", "later_cut"]),
    ] {
        share(chance, &path)?;
    }

    sentry
        .building
        .iter()
        .try_for_each(|id| known(&rules.buildings, id, "building", &["sentry", "building"]))?;
    known(&rules.items, &sentry.ammo, "item", &["sentry", "ammo"])?;
    known(
        &rules.items,
        &map.binoculars,
        "item",
        &["map", "binoculars"],
    )?;
    items(rules, &rules.foods, &["foods"])?;
    items(rules, &rules.fuels, &["fuels"])?;
    items(rules, &rules.recipes, &["recipes"])?;
    items(rules, &rules.combat.weapons, &["combat", "weapons"])?;
    items(rules, &rules.poles.cost, &["poles", "cost"])?;
    each("biomes", &map.biomes, |biome| {
        items(rules, &biome.loot, &["loot"])
    })
    .map_err(|fault| fault.under("map"))?;
    each("recipes", &rules.recipes, |recipe| {
        above_zero(recipe.makes, &["makes"])?;
        items(rules, &recipe.cost, &["cost"])
    })?;
    for (index, upgrade) in rules.upgrades.levels.iter().enumerate() {
        items(
            rules,
            &upgrade.cost,
            &["upgrades", "levels", &index.to_string(), "cost"],
        )?;
    }
    require(
        !rules.buildings.contains_key(POLE),
        &["buildings", POLE],
        "poles are set in `town.poles`",
    )?;
    each("buildings", &rules.buildings, |entry| {
        building(rules, entry)
    })?;
    no_circle("buildings", &rules.buildings, |building| {
        building.needs.iter()
    })
}

fn building(rules: &Rules, building: &Building) -> Checked {
    items(rules, &building.cost, &["cost"])?;
    items(rules, &building.produces, &["produces"])?;
    building
        .needs
        .iter()
        .try_for_each(|id| known(&rules.buildings, id, "building", &["needs"]))?;
    building
        .capacity
        .map_or(Ok(()), |added| share(added, &["capacity"]))?;
    building
        .drain_saving
        .map_or(Ok(()), |saved| share(saved, &["drain_saving"]))
}

/// Each key of the table at `path` is an item.
fn items<T>(rules: &Rules, table: &Map<Id, T>, path: &[&str]) -> Checked {
    table
        .keys()
        .try_for_each(|item| known(&rules.items, item, "item", &[path, &[item]].concat()))
}
