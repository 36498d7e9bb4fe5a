//! When a character plays, how fast, and where.

use crate::{DAY_S, MINUTE_S, Seconds, population::Schedule, rng::Rng};

pub(super) struct Hours {
    pub daily: Schedule,
    /// How long a session that starts on a Saturday or a Sunday is.
    pub weekend_s: Seconds,
}

impl Hours {
    pub(super) fn lasts_s(&self, now: Seconds) -> Seconds {
        // 1970 began on a Thursday.
        match now.div_euclid(DAY_S).rem_euclid(7) {
            2 | 3 => self.weekend_s,
            _ => self.daily.lasts_s,
        }
    }

    pub(super) fn next_after(&self, now: Seconds) -> Seconds {
        self.daily.next_after(now)
    }
}

pub(super) enum Pace {
    /// Each gap is up to half more or less than the usual one, and one in 200 is a break of up to five minutes.
    Human { usual_s: Seconds },
    /// A timer in milliseconds, of which the game reports whole seconds.
    Timer {
        beat_ms: i64,
        jitter_ms: i64,
        spare_ms: i64,
    },
    /// Holds the button on equal blocks, and lets go for a moment after at most `longest_s`.
    Holding {
        beat_s: Seconds,
        longest_s: Seconds,
        left_s: Seconds,
    },
}

impl Pace {
    pub(super) fn gap_s(&mut self, rng: &mut Rng) -> Seconds {
        match self {
            Self::Human { .. } if rng.below(200) == 0 => rng.between(20, 5 * MINUTE_S),
            Self::Human { usual_s } => rng.between(*usual_s - *usual_s / 2, *usual_s * 3 / 2),
            Self::Timer {
                beat_ms,
                jitter_ms,
                spare_ms,
            } => {
                let gap_ms = *spare_ms + *beat_ms + rng.between(-*jitter_ms, *jitter_ms);
                *spare_ms = gap_ms % 1000;
                gap_ms / 1000
            }
            Self::Holding { beat_s, left_s, .. } if *left_s > 0 => {
                *left_s -= *beat_s;
                *beat_s
            }
            Self::Holding {
                beat_s,
                longest_s,
                left_s,
            } => {
                *left_s = rng.between(MINUTE_S, *longest_s);
                *beat_s + rng.between(1, 30)
            }
        }
    }
}

pub(super) enum Path {
    /// Always on to new ground.
    Onward((i64, i64)),
    /// Round the same stops in the same order, passing some percentage of them by.
    Round {
        stops: Vec<(i64, i64)>,
        next: usize,
        passes_by: u32,
    },
    /// To and fro at random, in a square with sides of this many blocks.
    Field { corner: (i64, i64), side: i64 },
}

impl Path {
    pub(super) fn onward(rng: &mut Rng) -> Self {
        Self::Onward(somewhere(rng))
    }

    pub(super) fn field(rng: &mut Rng, side: i64) -> Self {
        let corner = somewhere(rng);
        Self::Field { corner, side }
    }

    /// The stops are in rows of ten, `apart` blocks from each other.
    pub(super) fn round(rng: &mut Rng, stops: i64, apart: i64, passes_by: u32) -> Self {
        let (x, z) = somewhere(rng);
        let stop = |number: i64| (x + number % 10 * apart, z + number / 10 * apart);
        Self::Round {
            stops: Vec::from_iter((0..stops).map(stop)),
            next: 0,
            passes_by,
        }
    }

    pub(super) fn step(&mut self, rng: &mut Rng) -> (i64, i64) {
        match self {
            Self::Onward(at) => {
                *at = (at.0 + rng.between(1, 3), at.1 + rng.between(-2, 2));
                *at
            }
            Self::Round {
                stops,
                next,
                passes_by,
            } => {
                *next = (*next + 1 + usize::from(rng.percent(*passes_by))) % stops.len();
                stops[*next]
            }
            Self::Field { corner, side } => (
                corner.0 + rng.between(1, *side),
                corner.1 + rng.between(1, *side),
            ),
        }
    }
}

fn somewhere(rng: &mut Rng) -> (i64, i64) {
    (rng.between(-50_000, 50_000), rng.between(-50_000, 50_000))
}
