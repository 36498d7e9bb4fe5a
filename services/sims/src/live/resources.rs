//! What all the regions of a world share.

use serde::{Deserialize, Serialize};
use tollgate_events::Id;

use super::shop::STALLS;
use crate::{
    field::{Group, Scene, Spot, Terrain},
    hunters::{Hunter, HunterPool, Lineup, Style},
    link::EconomyLink,
    rng::Rng,
    shops::Shops,
};

/// The link, the random numbers, the pool of hunters, and the shops, whose market is the whole world's.
#[derive(Serialize, Deserialize)]
pub(crate) struct Resources {
    pub link: EconomyLink,
    pub(super) rng: Rng,
    pub(super) pool: HunterPool,
    pub(super) shops: Shops,
    groups_made: u64,
}

impl Resources {
    pub(super) fn new(link: EconomyLink, seed: &Id) -> Self {
        Self {
            link,
            rng: Rng::new(seed, "live"),
            pool: HunterPool::new("sim"),
            shops: Shops::new(STALLS),
            groups_made: 0,
        }
    }

    pub(super) fn scene<'a>(&'a mut self, terrain: &'a mut Terrain, held: &'a [Spot]) -> Scene<'a> {
        Scene {
            terrain,
            link: &mut self.link,
            rng: &mut self.rng,
            held,
            has_recruits: true,
        }
    }

    pub(super) fn group(&mut self, members: Vec<Hunter>, style: Style, home: Spot) -> Group {
        self.groups_made += 1;
        Group::new(self.groups_made, members, style, home, self.link.now())
    }

    pub(super) fn recruit(&mut self, lineup: &Lineup, level: u32) -> Vec<Hunter> {
        self.pool.fill(lineup, level, &mut self.rng, &mut self.link)
    }
}
