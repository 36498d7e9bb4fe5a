//! Where an action was: its map and dimension, its block and its chunk.

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Id, Set,
    input::{Action, ChunksRevealed, Position},
};

const OVERWORLD: &Id = &Id::literal("overworld");

const BLOCKS_A_CHUNK: i32 = 16;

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

    fn plane(self) -> (Option<Id>, Id) {
        (self.map.cloned(), self.dimension.clone())
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Block {
    plane: u32,
    x: i32,
    y: i32,
    z: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Chunk {
    plane: u32,
    pub x: i32,
    pub z: i32,
}

impl Block {
    /// In the first map and dimension that its world saw.
    pub fn new(x: i32, y: i32, z: i32) -> Self {
        Self { plane: 0, x, y, z }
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

/// Each map and dimension that a world has seen. Blocks and chunks hold an index into this, to stay small.
#[derive(Default, Serialize, Deserialize)]
pub struct Planes(Set<(Option<Id>, Id)>);

impl Planes {
    pub fn block(&self, spot: Spot) -> Block {
        // A new plane has the index that `visit` will give it, under which nothing is stored yet.
        block_in(self.plane_of(spot).unwrap_or(self.0.len()), spot.pos)
    }

    pub fn visit(&mut self, spot: Spot) -> Block {
        block_in(
            self.plane_of(spot)
                .unwrap_or_else(|| self.0.insert_full(spot.plane()).0),
            spot.pos,
        )
    }

    fn plane_of(&self, spot: Spot) -> Option<usize> {
        // Most of a world's actions are where its first was.
        match self.0.first() {
            Some((map, dimension)) if (map.as_ref(), dimension) == (spot.map, spot.dimension) => {
                Some(0)
            }
            _ => self.0.get_index_of(&spot.plane()),
        }
    }
}

fn block_in(plane: usize, pos: Position) -> Block {
    let [x, y, z] =
        [pos.x, pos.y.unwrap_or_default(), pos.z].map(|coordinate| coordinate.floor() as i32);
    Block {
        plane: plane as u32,
        x,
        y,
        z,
    }
}
