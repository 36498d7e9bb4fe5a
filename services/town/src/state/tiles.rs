//! A town's map, at eight bytes a tile.

use serde::{Deserialize, Serialize};
use tollgate_decider::decision::Impossible;
use tollgate_events::{Hex, Id, Set, derived::town::Tile};

/// Every tile but the base.
#[derive(Serialize, Deserialize)]
pub(crate) struct Tiles {
    biomes: Box<[Id]>,
    /// Row by row, as they are drawn.
    plots: Box<[Plot]>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Plot {
    q: i16,
    r: i16,
    /// Its place in `biomes`.
    biome: u16,
    corrupted: bool,
}

impl Plot {
    fn hex(self) -> Hex {
        Hex {
            q: self.q.into(),
            r: self.r.into(),
        }
    }
}

impl Tiles {
    pub(super) fn new(tiles: &[Tile]) -> Result<Self, Impossible> {
        let mut biomes = Set::default();
        let plots = tiles.iter().map(|tile| {
            Some(Plot {
                q: tile.hex.q.try_into().ok()?,
                r: tile.hex.r.try_into().ok()?,
                biome: biomes.insert_full(tile.biome.clone()).0.try_into().ok()?,
                corrupted: tile.corrupted,
            })
        });
        let plots: Option<Box<[Plot]>> = plots.collect();
        let mut plots = plots.ok_or_else(|| Impossible("a town's map is too large".into()))?;
        plots.sort_by_key(|plot| (plot.r, plot.q));
        Ok(Self {
            biomes: biomes.into_iter().collect(),
            plots,
        })
    }

    /// `None` off the map.
    pub(crate) fn biome(&self, hex: Hex) -> Option<&Id> {
        Some(&self.biomes[usize::from(self.plot(hex)?.biome)])
    }

    pub(crate) fn is_corrupted(&self, hex: Hex) -> bool {
        self.plot(hex).is_some_and(|plot| plot.corrupted)
    }

    pub(crate) fn hexes(&self) -> impl Iterator<Item = Hex> + Clone {
        self.plots.iter().map(|plot| plot.hex())
    }

    pub(crate) fn corrupted(&self) -> impl Iterator<Item = Hex> {
        let corrupted = self.plots.iter().filter(|plot| plot.corrupted);
        corrupted.map(|plot| plot.hex())
    }

    /// With no tiles but those at `hexes`.
    pub(super) fn only(&self, hexes: &Set<Hex>) -> Self {
        let kept = self.plots.iter().filter(|plot| hexes.contains(&plot.hex()));
        Self {
            biomes: self.biomes.clone(),
            plots: kept.copied().collect(),
        }
    }

    fn plot(&self, hex: Hex) -> Option<Plot> {
        let row_and_column = |plot: &Plot| (plot.r.into(), plot.q.into());
        let place = self
            .plots
            .binary_search_by_key(&(hex.r, hex.q), row_and_column);
        Some(self.plots[place.ok()?])
    }
}
