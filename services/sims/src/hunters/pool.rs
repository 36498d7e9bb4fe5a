//! Who hunts alone and who in a party, and where the sims for those places come from.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Id,
    input::{SimRole, TOP_SIM_LEVEL},
};

use super::{Class, Hunter, Style, Wealth};
use crate::{link::EconomyLink, numbered, rng::Rng};

/// Sims who are off duty are used again, so that a world's players stay about as many as it shows at once.
const MAX_IN_RESERVE: usize = 5000;
/// How far a sim's level may be above the one asked for.
const LEVEL_SPREAD: u32 = 2;

struct LevelBand {
    top_level: u32,
    /// So many of every so many sims hunt alone.
    solo: (u32, u32),
    party: (u32, u32),
}

const LEVEL_BANDS: [LevelBand; 4] = [
    LevelBand {
        top_level: 9,
        solo: (4, 5),
        party: (2, 2),
    },
    LevelBand {
        top_level: 19,
        solo: (1, 2),
        party: (2, 4),
    },
    LevelBand {
        top_level: 59,
        solo: (1, 7),
        party: (3, 6),
    },
    LevelBand {
        top_level: TOP_SIM_LEVEL,
        solo: (1, 20),
        party: (6, 9),
    },
];

/// The places in a party, or a solo sim's one.
pub(crate) struct Lineup {
    pub style: Style,
    pub roles: Vec<SimRole>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct HunterPool {
    /// What its sims' ids start with.
    kind: Id,
    made: u64,
    reserve: VecDeque<Hunter>,
}

fn level_band(level: u32) -> &'static LevelBand {
    LEVEL_BANDS
        .iter()
        .find(|level_band| level <= level_band.top_level)
        .unwrap_or(&LEVEL_BANDS[3])
}

impl Lineup {
    pub(crate) fn draw(level: u32, rng: &mut Rng) -> Self {
        let LevelBand {
            solo: (alone, of),
            party: (least, most),
            ..
        } = *level_band(level);
        // The shares are of sims, and a party holds several, so a solo is drawn that much more often.
        let solos = alone * (least + most);
        let parties = (of - alone) * 2;
        if rng.below(solos + parties) < solos {
            return Self::solo(rng);
        }
        let size = least + rng.below(most - least + 1);
        // Each joins from this size of party.
        let support = [
            (3, SimRole::Healer),
            (4, SimRole::Tank),
            (5, SimRole::Buffer),
            (8, SimRole::Healer),
        ];
        let mut roles: Vec<_> = support
            .iter()
            .filter(|(from, _)| size >= *from)
            .map(|(_, role)| *role)
            .collect();
        roles.resize(size as usize, SimRole::Dps);
        Self {
            style: *rng.pick(&Style::ALL),
            roles,
        }
    }

    pub(crate) fn solo(rng: &mut Rng) -> Self {
        use SimRole::{Buffer, Dps, Healer, Tank};
        Self {
            style: *rng.pick(&Style::ALL),
            roles: vec![*rng.pick(&[Dps, Dps, Dps, Tank, Healer, Buffer])],
        }
    }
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
        let top = level_band(level).top_level.min(level + LEVEL_SPREAD);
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

    /// A new sim's id and name.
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
        self.reserve
            .drain(..surplus)
            .for_each(|sim| link.forget(&sim.id));
    }
}
