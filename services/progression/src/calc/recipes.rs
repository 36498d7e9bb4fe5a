use serde_json::json;
use tollgate_decider::check::in_order_of_need;
use tollgate_events::{Amount, Id, Map, limits::MAGNITUDE};

use super::{Asked, Calculated};

const TOO_MANY: &str = "that would take more than 10^9 of something";

/// Everything that an item takes, down to raw materials.
pub(super) fn totals(asked: &Asked) -> Calculated {
    let recipes = &asked.atlas.recipes;
    let (item, _) = asked.entry("item", &["atlas", "recipes"], recipes)?;
    let mut wanted = Map::<&Id, u64>::from_iter([(item, asked.count()?)]);
    let mut crafts = Map::default();
    let mut xp = Map::<&Id, Amount>::default();
    let mut levels = Map::<&Id, u32>::default();
    // Products before their parts, so that a part's whole demand is known before it is rounded up to whole goes.
    for id in in_order_of_need(recipes, |recipe| recipe.needs.keys())
        .unwrap_or_default()
        .into_iter()
        .rev()
    {
        let Some(&count) = wanted.get(id) else {
            continue;
        };
        let recipe = &recipes[id];
        asked.read(&["atlas", "recipes", id]);
        let goes = recipe.goes_for(count);
        crafts.insert(id, goes);
        *xp.entry(&recipe.skill).or_default() += recipe.xp.amount().times(goes as u32);
        let level = levels.entry(&recipe.skill).or_default();
        *level = recipe.level.0.max(*level);
        for (part, each) in &recipe.needs {
            let total = wanted.entry(part).or_default();
            *total = Some(*total + goes * u64::from(each.0))
                .filter(|total| *total <= MAGNITUDE as u64)
                .ok_or(TOO_MANY)?;
        }
    }
    wanted.retain(|id, _| !crafts.contains_key(id));
    Ok(json!({ "item": item, "materials": wanted, "crafts": crafts, "xp": xp, "levels": levels }))
}
