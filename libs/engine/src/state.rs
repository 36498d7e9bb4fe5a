//! A player's state is put together from what each service knows of them.

use serde_json::{Map, Value, json};
use tollgate_events::limits::MAGNITUDE;

/// Adds the fields of one object to another.
pub fn merge(state: &mut Value, part: Value) {
    if let (Value::Object(state), Value::Object(part)) = (state, part) {
        state.extend(part);
    }
}

/// The fields of a player's `snapshot` that payout knows, from its part of their state.
pub fn belongings(payout: &Value) -> Value {
    if payout["plays_atlas"] != true {
        return json!({});
    }
    let goals = payout["goals"].as_object().into_iter().flatten();
    let quests = goals.filter(|(_, goal)| goal["kind"] == "quest");
    let quests = quests.map(|(id, quest)| (id.clone(), json!(quest["status"] == "completed")));
    // A snapshot's counts stop at a limit that an inventory's do not.
    let count = |count: &Value| json!(count.as_i64().unwrap_or(i64::MAX).min(MAGNITUDE));
    let items = payout["items"].as_object().into_iter().flatten();
    let items = items.map(|(id, held)| (id.clone(), count(held)));
    json!({ "inventory": Map::from_iter(items), "bank": {}, "quests": Map::from_iter(quests) })
}

/// Payout knows a player's `goals`, and only progression their `skills`.
pub fn lock_quests_by_level(goals: &mut Value, skills: &Value) {
    for goal in goals.as_object_mut().into_iter().flat_map(Map::values_mut) {
        let mut levels = goal["levels"].as_object().into_iter().flatten();
        if goal["status"] == "available"
            && levels.any(|(skill, needed)| skills[skill]["level"].as_u64() < needed.as_u64())
        {
            goal["status"] = json!("locked");
        }
    }
}
