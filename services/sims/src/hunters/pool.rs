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
    purses_granted: u32,
    reserve: VecDeque<Hunter>,
}

impl HunterPool {
    pub(crate) fn new(kind: &'static str) -> Self {
        Self {
            kind: Id::literal(kind),
            made: 0,
            purses_granted: 0,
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
            let id = loop {
                self.made += 1;
                let id = numbered(&self.kind, self.made);
                if !link.taken.contains(&id) {
                    break id;
                }
            };
            let name = rng.name();
            let level = level + rng.below(top - level + 1);
            let class = Class::draw(*role, lineup.style, rng);
            let mut sim = Hunter::new(id, name, class, level, Wealth::draw(rng));
            self.enrol(&mut sim, link);
            sim
        };
        lineup.roles.iter().map(&mut recruit).collect()
    }

    /// Only a new sim gets a purse, and only so many do, since hunters outgrow their grounds and are replaced.
    fn enrol(&mut self, sim: &mut Hunter, link: &mut EconomyLink) {
        let book = link.book().clone();
        link.register(&sim.id, &sim.name, book.profession.as_ref());
        sim.announce_level(link);
        if let Some(purses) = book.purses
            && self.purses_granted < book.max_purses
        {
            self.purses_granted += 1;
            link.grant_purse(&sim.id, purses[sim.wealth as usize]);
        }
        sim.follow_wallet(link);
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
