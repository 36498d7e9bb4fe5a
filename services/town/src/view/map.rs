use schemars::JsonSchema;
use serde::Serialize;
use tollgate_events::{Hex, Id};

use crate::state::{Resident, Sighting, Town, World};

/// The tiles that a resident has seen.
#[derive(Serialize, JsonSchema)]
pub struct KnownMap<'a> {
    player: &'a Id,
    hex: Hex,
    /// Null for a resident who has died.
    lit: Option<bool>,
    tiles: Vec<KnownTile<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct KnownTile<'a> {
    hex: Hex,
    biome: &'a str,
    /// Null where the resident knows only the biome.
    contents: Option<Sighting>,
}

/// The tile that the resident stands on as it is, and each other as it was when they last saw it.
pub(super) fn known_to<'a>(
    world: &World,
    town: &'a Town,
    player: &'a Id,
    resident: &Resident,
) -> KnownMap<'a> {
    let mut seen = resident.seen.read().into_owned();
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
    let tiles = seen.into_iter().filter_map(|(hex, contents)| {
        let biome = if hex == Hex::BASE {
            "base"
        } else {
            town.tiles.biome(hex)?.as_str()
        };
        Some(KnownTile {
            hex,
            biome,
            contents,
        })
    });
    let lit = resident
        .alive
        .then(|| town.is_lit(&world.rules, resident.hex));
    KnownMap {
        player,
        hex: resident.hex,
        lit,
        tiles: tiles.collect(),
    }
}
