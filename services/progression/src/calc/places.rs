//! Where things are, what drops them, and how monsters compare.

use serde_json::{Value, json};
use tollgate_decider::decision::no_such;
use tollgate_events::Id;

use super::{Asked, Calculated};
use crate::rules::Defence;

pub(super) fn drops(asked: &Asked) -> Calculated {
    let item = asked.text("item")?;
    let monsters = &asked.atlas.monsters;
    let mut sources: Vec<_> = monsters
        .iter()
        .filter_map(|(id, monster)| Some((id, *monster.drops.get(item)?)))
        .collect();
    if sources.is_empty() {
        return Err(no_such(
            "drop",
            item,
            monsters.values().flat_map(|monster| monster.drops.keys()),
        ));
    }
    sources.sort_by_key(|(_, chance)| std::cmp::Reverse(*chance));
    let source = |(monster, chance): (&Id, _)| {
        asked.read(&["atlas", "monsters", monster, "drops", item]);
        json!({ "monster": monster, "chance": chance, "locations": places_with(asked, monster) })
    };
    Ok(json!({ "item": item, "sources": sources.into_iter().map(source).collect::<Value>() }))
}

pub(super) fn locations(asked: &Asked) -> Calculated {
    let thing = asked.text("of")?;
    match places_with(asked, thing) {
        places if places.is_empty() => Err(no_such(
            "location with",
            thing,
            asked.atlas.locations.values().flat_map(|place| &place.has),
        )),
        places => Ok(json!({ "of": thing, "locations": places })),
    }
}

/// Side by side, each with the defence that stands against the style.
pub(super) fn compare(asked: &Asked) -> Calculated {
    let combat = asked
        .preset
        .combat
        .as_ref()
        .ok_or("the preset has no combat")?;
    let (style, entry) = asked.entry("style", &["combat", "styles"], &combat.styles)?;
    let row = |id: &str| {
        let (id, monster) = asked.named(
            "monster",
            id.trim(),
            &["atlas", "monsters"],
            &asked.atlas.monsters,
        )?;
        let defence = match entry.against {
            Defence::Physical => monster.defence,
            Defence::Magic => monster.magic_defence,
        };
        // A weakness helps, and nobody knows by how much.
        let is_weak = monster.weakness.as_ref() == Some(style);
        Ok(json!({
            "monster": id, "hp": monster.hp, "damage": monster.damage, "accuracy": monster.accuracy, "defence": defence,
            "weak_to_style": is_weak, "damage_taken": if is_weak { "raised by an unknown amount" } else { "normal" },
        }))
    };
    let rows = asked
        .text("monsters")?
        .split(',')
        .map(row)
        .collect::<Calculated>()?;
    Ok(json!({ "style": style, "against": entry.against, "monsters": rows }))
}

fn places_with<'a>(asked: &Asked<'a>, thing: &str) -> Vec<&'a Id> {
    let places = asked
        .atlas
        .locations
        .iter()
        .filter(|(_, place)| place.has.iter().any(|id| id.as_str() == thing));
    places
        .map(|(id, _)| id)
        .inspect(|id| asked.read(&["atlas", "locations", id]))
        .collect()
}
