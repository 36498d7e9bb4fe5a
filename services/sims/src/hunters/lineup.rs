//! Who hunts alone and who in a party, by level.

use tollgate_events::input::{SimRole, TOP_SIM_LEVEL};

use super::Style;
use crate::rng::Rng;

struct LevelBand {
    top_level: u32,
    /// `(4, 5)` means that four of every five sims hunt alone.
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

/// The roles to fill in a party, or the one role of a solo sim.
pub(crate) struct Lineup {
    pub style: Style,
    pub roles: Vec<SimRole>,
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
        // The shares are of sims, and a party holds several, so a solo is drawn that much more
        // often.
        let solos = alone * (least + most);
        let parties = (of - alone) * 2;
        if rng.below(solos + parties) < solos {
            return Self::solo(rng);
        }
        let size = least + rng.below(most - least + 1);
        // Each support role joins parties of at least this size.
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

/// The highest level of the band that `level` is in.
pub(super) fn top_of_band(level: u32) -> u32 {
    level_band(level).top_level
}
