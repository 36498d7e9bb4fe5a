//! Each chunk's zone: drawn once from the world's seed, and revealed for a token.

use tollgate_events::{
    Zone,
    derived::{DerivedBody, RevealedChunk, ZonesRevealed, refuse},
    input::ChunksRevealed,
};
use tollgate_gate::{Chunk, Spot};

use super::{Decision, Turn};
use crate::state::World;

pub(super) fn of_chunk(world: &World, spot: Spot, chunk: Chunk) -> Zone {
    world
        .land
        .zones
        .get(&chunk)
        .copied()
        .unwrap_or_else(|| draw(world, spot, chunk))
}

fn draw(world: &World, spot: Spot, chunk: Chunk) -> Zone {
    let weights = world.rules.payout.zone_weights(spot.biome);
    let map = spot.map.map_or(&[][..], |map| map.as_bytes());
    let cause = [
        b"zone",
        map,
        spot.dimension.as_bytes(),
        &chunk.x.to_le_bytes(),
        &chunk.z.to_le_bytes(),
    ];
    world.dice.pick(weights.all(), &cause).unwrap_or_default()
}

pub(super) fn reveal(turn: &Turn, reveal: &ChunksRevealed) -> Decision {
    if turn.player.holdings.reveal_tokens.is_empty() {
        return Err(refuse::no_reveal_token());
    }
    let spot = Spot::of_reveal(reveal);
    let centre = turn.world.land.planes.block(spot).chunk();
    let unloaded = reveal.unloaded.as_deref().unwrap_or_default();
    let revealed = |x: i32, z: i32| {
        let loaded = !unloaded
            .iter()
            .any(|chunk| (chunk.x.floor(), chunk.z.floor()) == (x.into(), z.into()));
        RevealedChunk {
            x,
            z,
            zone: loaded.then(|| of_chunk(turn.world, spot, centre.at(x, z))),
        }
    };
    let around = |middle: i32| middle - 1..=middle + 1;
    let chunks = around(centre.z)
        .flat_map(|z| around(centre.x).map(move |x| revealed(x, z)))
        .collect();
    Ok(vec![DerivedBody::ZonesRevealed(ZonesRevealed { chunks })])
}
