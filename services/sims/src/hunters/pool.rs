//! Where hunters come from: those who are off duty, or else new ones.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use tollgate_events::{Id, input::SimRole};

use super::{
    Class, Hunter, Wealth,
    lineup::{Lineup, top_of_band},
};
use crate::{link::EconomyLink, numbered, rng::Rng};

/// Sims who are off duty are used again, so that a world's players stay about as many as it shows
/// at once.
const MAX_IN_RESERVE: usize = 5000;
/// How far a sim's level may be above the one asked for.
const LEVEL_SPREAD: u32 = 2;

#[derive(Serialize, Deserialize)]
pub(crate) struct HunterPool {
    /// What its sims' ids start with.
    kind: Id,
    made: u64,
    reserve: VecDeque<Hunter>,
}

impl HunterPool {
    pub(crate) fn new(kind: &'static str) -> Self {
        Self {
            kind: Id::literal(kind),
            made: 0,
            reserve: VecDeque::new(),
        }
    }

    pub(crate) fn fill(
        &mut self,
        lineup: &Lineup,
        level: u32,
        rng: &mut Rng,
        link: &mut EconomyLink,
    ) -> Vec<Hunter> {
        let top = top_of_band(level).min(level + LEVEL_SPREAD);
        let mut recruit = |role: &SimRole| {
            let fits = |sim: &Hunter| {
                (level..=top).contains(&sim.level) && sim.class.fits(*role, lineup.style)
            };
            if let Some(sim) = self
                .reserve
                .iter()
                .position(fits)
                .and_then(|place| self.reserve.remove(place))
            {
                return sim;
            }
            let (id, name) = self.create_identity("hunter", rng, link);
            let level = level + rng.below(top - level + 1);
            Hunter::new(
                id,
                name,
                Class::draw(*role, lineup.style, rng),
                level,
                Wealth::draw(rng),
            )
        };
        lineup.roles.iter().map(&mut recruit).collect()
    }

    /// Registers a new sim, and returns its id and name.
    pub(crate) fn create_identity(
        &mut self,
        profession: &'static str,
        rng: &mut Rng,
        link: &mut EconomyLink,
    ) -> (Id, String) {
        self.made += 1;
        let id = numbered(&self.kind, self.made);
        let name = rng.name();
        link.register(&id, &name, Some(&Id::literal(profession)));
        (id, name)
    }

    pub(crate) fn retire(
        &mut self,
        sims: impl IntoIterator<Item = Hunter>,
        link: &mut EconomyLink,
    ) {
        for mut sim in sims {
            sim.refresh();
            self.reserve.push_back(sim);
        }
        let surplus = self.reserve.len().saturating_sub(MAX_IN_RESERVE);
        for sim in self.reserve.drain(..surplus) {
            link.forget(&sim.id);
        }
    }
}
