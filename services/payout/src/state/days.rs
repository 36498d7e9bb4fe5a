//! The days that earning caps and limits on transfers go by.

use serde::{Deserialize, Serialize};
use tollgate_collections::{LazyBox, shared_default};
use tollgate_decider::KEPT_DAYS;
use tollgate_events::{Amount, Id, Timestamp};

const HOUR_S: i64 = 3600;
const DAY_S: i64 = 24 * HOUR_S;
/// With today's, and one to spare for a day that summer time shortens.
const KEPT_MIDNIGHTS: usize = KEPT_DAYS as usize + 2;
/// With room for a few days that are still to come.
const KEPT_EARNINGS: usize = KEPT_MIDNIGHTS + 3;

/// The world's latest midnights, oldest first.
#[derive(Serialize, Deserialize)]
pub(crate) struct Midnights {
    struck: Vec<Timestamp>,
    /// The one before the world's creation, where that is known without the zone database, which replay never asks.
    first: Option<Timestamp>,
}

/// Coins on each of the days that were last added to. A wrong stamp then pushes out one day at most.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Earned {
    day: u32,
    coins: Amount,
    others: LazyBox<OtherDays>,
}

#[derive(Default, Serialize, Deserialize)]
struct OtherDays(Vec<(u32, Amount)>);

shared_default!(OtherDays);

impl Midnights {
    pub(crate) fn new(zone: &Id, created_at: Timestamp) -> Self {
        let into_day = created_at.micros().rem_euclid(DAY_S * 1_000_000);
        let in_utc = Timestamp::from_micros(created_at.micros() - into_day);
        Self {
            struck: Vec::new(),
            first: (zone.as_str() == "UTC").then_some(in_utc),
        }
    }

    pub(crate) fn add(&mut self, at: Timestamp) {
        if self.struck.len() == KEPT_MIDNIGHTS {
            self.struck.remove(0);
        }
        self.struck.push(at);
    }

    /// How many have been struck since `at`.
    pub(crate) fn since(&self, at: Timestamp) -> u32 {
        let later = self
            .struck
            .iter()
            .rev()
            .take_while(|midnight| at < **midnight);
        later.count() as u32
    }

    /// How many `clock` has yet to strike by `at`, taking a day for 24 hours.
    pub(crate) fn until(&self, at: Timestamp, clock: Timestamp) -> u32 {
        let Some(last) = self.struck.last().copied().or(self.first) else {
            return 0;
        };
        let mut next = last.plus_s(DAY_S);
        // A day that summer time lengthens.
        if next <= clock {
            next = clock.plus_s(HOUR_S);
        }
        u32::try_from(at.seconds_since(next).floor().div_euclid(DAY_S) + 1).unwrap_or(0)
    }
}

impl Earned {
    pub(crate) fn on(&self, day: u32) -> Amount {
        if day == self.day {
            return self.coins;
        }
        let other = self.others.0.iter().find(|(known, _)| *known == day);
        other.map_or(Amount::ZERO, |(_, coins)| *coins)
    }

    pub(crate) fn add(&mut self, day: u32, coins: Amount) {
        let total = self.on(day) + coins;
        if day != self.day && self.coins != Amount::ZERO {
            let others = &mut self.others.0;
            others.retain(|(known, _)| *known != day && *known != self.day);
            if others.len() == KEPT_EARNINGS {
                others.remove(0);
            }
            others.reserve_exact(1);
            others.push((self.day, self.coins));
        }
        self.day = day;
        self.coins = total;
    }
}
