//! Where an action was: its map and dimension, its block and its chunk.

use serde::{Deserialize, Serialize};
use tollgate_collections::stable_hash;
use tollgate_events::{
    Id, Map, Set,
    input::{Action, ChunksRevealed, Position},
};

use crate::{Aliases, known_as};

const OVERWORLD: &Id = &Id::literal("overworld");

const BLOCKS_A_CHUNK: i32 = 16;
/// A world keeps the names of this many maps and dimensions. Any other is known by a hash, and takes no memory.
const LISTED_PLANES: usize = 64;

/// A place as an event names it.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub map: Option<&'a Id>,
    pub dimension: &'a Id,
    pub biome: Option<&'a Id>,
    pos: Position,
}

impl<'a> Spot<'a> {
    pub fn of_action(
        Action {
            map,
            dimension,
            biome,
            pos,
            ..
        }: &'a Action,
    ) -> Self {
        Self::new(map, dimension, biome, *pos)
    }

    pub fn of_reveal(
        ChunksRevealed {
            map,
            dimension,
            biome,
            pos,
            ..
        }: &'a ChunksRevealed,
    ) -> Self {
        Self::new(map, dimension, biome, *pos)
    }

    fn new(
        map: &'a Option<Id>,
        dimension: &'a Option<Id>,
        biome: &'a Option<Id>,
        pos: Position,
    ) -> Self {
        Self {
            map: map.as_ref(),
            dimension: dimension.as_ref().unwrap_or(OVERWORLD),
            biome: biome.as_ref(),
            pos,
        }
    }

    fn respelled(self, aliases: &'a Map<Id, Vec<Id>>) -> Self {
        let dimension = known_as(aliases, self.dimension).unwrap_or(self.dimension);
        Self { dimension, ..self }
    }

    fn plane(self) -> (Option<Id>, Id) {
        (self.map.cloned(), self.dimension.clone())
    }
}

/// A map and a dimension: their place in [`Planes`], or else 63 bits of their hash. In halves, it needs no padding.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Plane(u32, u32);

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Block {
    plane: Plane,
    x: i32,
    y: i32,
    z: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Chunk {
    plane: Plane,
    pub x: i32,
    pub z: i32,
}

impl Block {
    /// In the first map and dimension that its world saw.
    pub fn new(x: i32, y: i32, z: i32) -> Self {
        Self {
            plane: Plane::default(),
            x,
            y,
            z,
        }
    }

    /// Stands for the block, with what is remembered `about` it, in a third of the room.
    pub fn fingerprint(self, about: &str) -> u64 {
        let Plane(high, low) = self.plane;
        let [x, y, z] = [self.x, self.y, self.z].map(i32::cast_unsigned);
        let numbers = [x, y, z, high, low].map(u32::to_le_bytes);
        stable_hash(&[numbers.as_flattened(), about.as_bytes()])
    }

    pub fn chunk(self) -> Chunk {
        Chunk {
            plane: self.plane,
            x: self.x.div_euclid(BLOCKS_A_CHUNK),
            z: self.z.div_euclid(BLOCKS_A_CHUNK),
        }
    }
}

impl Chunk {
    /// The chunk at other coordinates of the same map and dimension.
    pub fn at(self, x: i32, z: i32) -> Self {
        Self { x, z, ..self }
    }
}

impl Plane {
    fn listed(place: usize) -> Self {
        Self(0, place as u32)
    }

    fn hashed(spot: Spot) -> Self {
        let mut hasher = blake3::Hasher::new();
        // No id is empty, or holds a zero byte.
        hasher.update(spot.map.map_or(&[][..], |map| map.as_bytes()));
        hasher.update(&[0]).update(spot.dimension.as_bytes());
        let [a, b, c, d, e, f, g, h, ..] = *hasher.finalize().as_bytes();
        // The set bit keeps it apart from every listed one.
        Self(
            u32::from_le_bytes([a, b, c, d]) | 1,
            u32::from_le_bytes([e, f, g, h]),
        )
    }
}

/// The first maps and dimensions that a world saw. Looking one up is quicker than hashing it.
#[derive(Default, Serialize, Deserialize)]
pub struct Planes {
    listed: Set<(Option<Id>, Id)>,
    /// The book's, so that two spellings of one dimension have the same blocks.
    aliases: Map<Id, Vec<Id>>,
}

impl Planes {
    pub fn adopt(&mut self, aliases: Option<&Aliases>) {
        self.aliases = aliases
            .map(|all| all.dimensions.clone())
            .unwrap_or_default();
    }

    pub fn block(&self, spot: Spot) -> Block {
        let spot = spot.respelled(&self.aliases);
        // A new plane has the place that `visit` will give it, under which nothing is stored yet.
        let place = self.plane_of(spot).or_else(|| self.free_place());
        block_in(place, spot)
    }

    pub fn visit(&mut self, spot: Spot) -> Block {
        let spot = spot.respelled(&self.aliases);
        let mut place = self.plane_of(spot);
        if place.is_none() && self.free_place().is_some() {
            place = Some(self.listed.insert_full(spot.plane()).0);
        }
        block_in(place, spot)
    }

    fn free_place(&self) -> Option<usize> {
        Some(self.listed.len()).filter(|place| *place < LISTED_PLANES)
    }

    fn plane_of(&self, spot: Spot) -> Option<usize> {
        // Most of a world's actions are where its first was.
        match self.listed.first() {
            Some((map, dimension)) if (map.as_ref(), dimension) == (spot.map, spot.dimension) => {
                Some(0)
            }
            _ => self.listed.get_index_of(&spot.plane()),
        }
    }
}

fn block_in(place: Option<usize>, spot: Spot) -> Block {
    let pos = spot.pos;
    let [x, y, z] =
        [pos.x, pos.y.unwrap_or_default(), pos.z].map(|coordinate| coordinate.floor() as i32);
    Block {
        plane: place.map_or_else(|| Plane::hashed(spot), Plane::listed),
        x,
        y,
        z,
    }
}
