//! Whether a player can do something. What is not known about them gives null, never a no.

use serde::Serialize;
use serde_json::{Value, json};
use tollgate_events::{Count, Id, Map, Set};

use super::{Asked, Calculated};

#[derive(Serialize)]
struct Requirement<'a> {
    kind: &'static str,
    name: &'a Id,
    needs: u64,
    has: Option<u64>,
    met: Option<bool>,
}

pub(super) fn equip(asked: &Asked) -> Calculated {
    let (_, item) = asked.entry("item", &["atlas", "equipment"], &asked.atlas.equipment)?;
    let mut summary = summary(
        item.levels
            .iter()
            .map(|(skill, needs)| level(asked, skill, *needs)),
    );
    summary["slot"] = json!(item.slot);
    Ok(summary)
}

pub(super) fn craft(asked: &Asked) -> Calculated {
    let (_, recipe) = asked.entry("item", &["atlas", "recipes"], &asked.atlas.recipes)?;
    let goes = recipe.goes_for(asked.count()?);
    let parts = recipe
        .needs
        .iter()
        .map(|(part, each)| item(asked, part, goes * u64::from(each.0)));
    Ok(summary(
        [level(asked, &recipe.skill, recipe.level)]
            .into_iter()
            .chain(parts),
    ))
}

/// The quests before it count too, with their levels. Only its own items do.
pub(super) fn quest(asked: &Asked) -> Calculated {
    let quests = &asked.atlas.quests;
    let (id, quest) = asked.entry("quest", &["atlas", "quests"], quests)?;
    let mut chain = Set::from_iter([id]);
    let mut levels = Map::<&Id, Count>::default();
    let mut index = 0;
    while let Some(&link) = chain.get_index(index) {
        asked.read(&["atlas", "quests", link]);
        chain.extend(&quests[link].after);
        for (skill, needs) in &quests[link].levels {
            let highest = levels.entry(skill).or_default();
            *highest = (*needs).max(*highest);
        }
        index += 1;
    }
    let is_done = |id| Some(u64::from(*asked.player.quests.as_ref()?.get(id)?));
    let earlier = chain
        .into_iter()
        .skip(1)
        .map(|id| requirement("quest", id, 1, is_done(id)));
    let levels = levels
        .into_iter()
        .map(|(skill, needs)| level(asked, skill, needs));
    let items = quest
        .items
        .iter()
        .map(|(id, count)| item(asked, id, count.0.into()));
    let mut summary = summary(earlier.chain(levels).chain(items));
    summary["steps"] = json!(quest.steps);
    summary["reward"] = json!(quest.reward);
    Ok(summary)
}

fn requirement<'a>(
    kind: &'static str,
    name: &'a Id,
    needs: u64,
    has: Option<u64>,
) -> Requirement<'a> {
    Requirement {
        kind,
        name,
        needs,
        has,
        met: has.map(|has| has >= needs),
    }
}

fn level<'a>(asked: &Asked, skill: &'a Id, needs: Count) -> Requirement<'a> {
    requirement(
        "level",
        skill,
        needs.0.into(),
        asked.level(skill).map(u64::from),
    )
}

/// Enough in the inventory or the bank settles it. Too few does only when both are known.
fn item<'a>(asked: &Asked, id: &'a Id, needs: u64) -> Requirement<'a> {
    let places = [&asked.player.inventory, &asked.player.bank];
    let held = places
        .iter()
        .filter_map(|place| place.as_ref()?.get(id))
        .map(|count| u64::from(count.0))
        .sum();
    requirement(
        "item",
        id,
        needs,
        (held >= needs || places.iter().all(|place| place.is_some())).then_some(held),
    )
}

fn summary<'a>(requirements: impl Iterator<Item = Requirement<'a>>) -> Value {
    let requirements: Vec<_> = requirements.collect();
    let any = |met| {
        requirements
            .iter()
            .any(|requirement| requirement.met == met)
    };
    let can = if any(Some(false)) {
        Some(false)
    } else {
        (!any(None)).then_some(true)
    };
    json!({ "can": can, "requirements": requirements })
}
