use serde_json::{Value, json};
use tollgate_events::{Hex, Id};

use crate::state::{Resident, Town, World};

/// The tile that the resident stands on as it is, and each other as it was when they last saw it.
pub(super) fn known_to(world: &World, town: &Town, player: &Id, resident: &Resident) -> Value {
    let mut seen = (*resident.seen).clone();
    if resident.alive {
        seen.insert(resident.hex, Some(town.sighting(resident.hex)));
        for hex in resident
            .hex
            .neighbours()
            .into_iter()
            .filter(|_| town.gives_sight(&world.rules, player))
        {
            seen.entry(hex).or_default();
        }
    }
    let tiles = seen.iter().filter_map(|(hex, contents)| {
        let biome = if *hex == Hex::BASE {
            "base"
        } else {
            &town.tiles.get(hex)?.biome
        };
        Some(json!({ "hex": hex, "biome": biome, "contents": contents }))
    });
    let lit = resident
        .alive
        .then(|| town.is_lit(&world.rules, resident.hex));
    json!({ "player": player, "hex": resident.hex, "lit": lit, "tiles": tiles.collect::<Value>() })
}
