//! Founding a town, with its map, and joining one.

use tollgate_decider::decision::Decision;
use tollgate_events::{
    Hex, Id,
    derived::{
        TownFact, refuse,
        town::{Established, Tile, Vitals, Works},
    },
};

use super::in_town;
use crate::state::World;

pub(super) fn found(world: &World, id: &Id) -> Decision {
    if world.towns.contains_key(id) {
        return Err(refuse::town_exists(id));
    }
    let founding = &world.rules.founding;
    let works = Works {
        level: 1,
        defence: founding.defence.0.into(),
        capacity: founding.power.amount(),
    };
    Ok(vec![in_town(
        id,
        TownFact::Established(Established {
            works,
            power: works.capacity,
            tiles: draw_map(world, id),
        }),
    )])
}

pub(super) fn join(world: &World, player: &Id, id: &Id) -> Decision {
    let town = world
        .towns
        .get(id)
        .ok_or_else(|| refuse::unknown_town(id))?;
    if town.fallen {
        return Err(refuse::town_fallen(id));
    }
    if let Some((home, ..)) = world
        .home_of(player)
        .filter(|(_, home, resident)| resident.alive && !home.fallen)
    {
        return Err(refuse::already_resident(home));
    }
    if town.residents.contains_key(player) {
        return Err(refuse::died_in_town(id));
    }
    let full = world.rules.vitals.full.amount();
    let ap = world.rules.vitals.max_ap.0;
    Ok(vec![in_town(
        id,
        TownFact::Settled(Vitals {
            hunger: full,
            thirst: full,
            ap,
        }),
    )])
}

fn draw_map(world: &World, town: &Id) -> Vec<Tile> {
    let map = &world.rules.map;
    let hexes = || Hex::disc(map.radius.0).filter(|hex| *hex != Hex::BASE);
    let mut far: Vec<_> = hexes()
        .filter(|hex| hex.distance(Hex::BASE) >= map.corrupted_from.0.into())
        .collect();
    far.sort_by_cached_key(|hex| {
        world.dice.below(
            u64::MAX,
            &[b"corruption", town.as_bytes(), hex.to_string().as_bytes()],
        )
    });
    far.truncate(map.corrupted_tiles.0 as usize);
    let tile = |hex: Hex| {
        let biomes = map.biomes.iter().map(|(id, biome)| (id, biome.weight));
        let biome = world.dice.pick(
            biomes,
            &[b"biome", town.as_bytes(), hex.to_string().as_bytes()],
        )?;
        Some(Tile {
            hex,
            biome: biome.clone(),
            corrupted: far.contains(&hex),
        })
    };
    hexes().filter_map(tile).collect()
}
