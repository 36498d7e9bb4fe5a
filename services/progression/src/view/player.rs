//! A player's state. What the preset does not have is null.

use serde_json::{Value, json};
use tollgate_events::{Amount, Id, Timestamp};

use super::Snapshot;
use crate::{
    rules::Perk,
    sheet::Sheet,
    state::{Player, World},
};

pub(super) fn view(world: &World, player: &Player, now: Option<Timestamp>) -> Value {
    let preset = &world.rules.preset;
    let sheet = Sheet { preset, player };
    let as_of = player.applies_at(world.clock_kind.now(world.clock, now));
    let buffs = player
        .extras
        .buffs
        .iter()
        .filter(|(_, buff)| buff.until.is_none_or(|until| as_of < until));
    let styles = preset.combat.as_ref().map(|combat| combat.styles.keys());
    json!({
        "preset": world.rules.name,
        "connected": world.is_connected(player, as_of),
        "bedtime": player.bedtime,
        "energy": sheet.energy(),
        "max_energy": sheet.max_energy(),
        "health": sheet.health(),
        "max_health": sheet.max_health(),
        "skills": preset.skills.keys().map(|id| (id.as_str(), skill(sheet, id))).collect::<Value>(),
        "perks": sheet.perks().map(|(id, entry)| (id.as_str(), perk(sheet, id, entry))).collect::<Value>(),
        "perks_on_offer": preset.perks.iter().filter(|(id, perk)| is_on_offer(sheet, id, perk)).map(|(id, _)| id).collect::<Vec<_>>(),
        "buffs": buffs
            .map(|(item, buff)| (buff.kind.as_str(), json!({ "item": item, "hooks": buff.hooks, "until": buff.until })))
            .collect::<Value>(),
        "sleep_points": sheet.sleep_points(),
        "max_sleep_points": sheet.max_sleep_points(),
        "worship_points": sheet.worship_points(),
        "max_worship_points": sheet.max_worship_points(),
        "run_steps": sheet.run_steps(as_of),
        "dodge": dodge(sheet, as_of),
        "damage_bonus": styles.map(|styles| styles.map(|id| (id.as_str(), sheet.damage_bonus(id))).collect::<Value>()),
        "snapshot": Snapshot::earned(sheet),
        "imported": player.extras.import.as_ref().map(|import| Snapshot::imported(preset, import)),
    })
}

fn skill(sheet: Sheet, id: &Id) -> Value {
    let level = sheet.level(id);
    let due = sheet.levels_due(id, Amount::ZERO).last();
    let next_level_xp = sheet.preset.levels.xp_for(due.unwrap_or(level) + 1);
    json!({ "level": level, "xp": sheet.xp(id), "pending_level": due, "next_level_xp": next_level_xp })
}

fn perk(sheet: Sheet, id: &Id, perk: &Perk) -> Value {
    let is_replaced = sheet
        .perks()
        .any(|(_, other)| other.replaces_parent && other.parent.as_ref() == Some(id));
    let hooks = if is_replaced {
        json!({})
    } else {
        json!(perk.hooks)
    };
    json!({ "name": perk.name, "modifiers": perk.modifiers, "hooks": hooks })
}

fn is_on_offer(sheet: Sheet, id: &Id, perk: &Perk) -> bool {
    let held = &sheet.player.extras.perks;
    !held.contains(id)
        && sheet.level(&perk.skill) >= perk.level.0
        && perk
            .parent
            .as_ref()
            .is_none_or(|parent| held.contains(parent))
        && sheet.rival_of(perk).is_none()
}

fn dodge(sheet: Sheet, as_of: Timestamp) -> Option<Value> {
    let cooling = sheet
        .player
        .extras
        .dodges_ready_at
        .iter()
        .filter(|ready_at| as_of < **ready_at);
    Some(
        json!({ "slots": sheet.dodge_slots()?, "armed": sheet.player.extras.dodges_armed, "ready_at": cooling.collect::<Vec<_>>() }),
    )
}
