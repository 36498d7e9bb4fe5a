use serde_json::{Value, json};

use crate::rules::Rules;

const PAGE_SIZE: usize = 14;

/// The profession list, in the book's order. Pages count from 1.
pub(super) fn page(rules: &Rules, page: u32) -> Value {
    let skipped = (page.saturating_sub(1) as usize).saturating_mul(PAGE_SIZE);
    let professions = rules.professions.iter().skip(skipped).take(PAGE_SIZE).map(|(id, profession)| {
        let actions = rules.actions.iter().filter(|(_, action)| action.profession == *id).map(|(id, action)| {
            json!({ "action": id, "tier": action.tier, "base": rules.base(action), "xp": action.xp })
        });
        json!({
            "profession": id,
            "name": profession.name.as_ref().map_or(id.as_str(), |name| name.as_str()),
            "group": profession.group,
            "earns_coins": profession.earns_coins,
            "charters": profession.charters_of(id),
            "actions": actions.collect::<Value>(),
            "masteries": profession.masteries,
            "passives": profession.passives,
            "traits": profession.traits,
            "abilities": profession.abilities,
            "tools": profession.tools.iter().chain(&profession.fallback_tools).collect::<Vec<_>>(),
        })
    });
    json!({
        "page": page,
        "pages": rules.professions.len().div_ceil(PAGE_SIZE),
        "total": rules.professions.len(),
        "professions": professions.collect::<Value>(),
    })
}
