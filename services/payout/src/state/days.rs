//! The days that earning caps go by.

use serde::{Deserialize, Serialize};
use tollgate_collections::{LazyBox, shared_default};
use tollgate_events::{Amount, Timestamp};

use super::KEPT_DAYS;

/// With today's, and one to spare for a day that summer time shortens.
const KEPT_MIDNIGHTS: u32 = KEPT_DAYS + 2;

/// The world's latest midnights, oldest first.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Midnights(Vec<Timestamp>);

/// Gross coins on each of the latest days that had any.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Earned {
    day: u32,
    coins: Amount,
    earlier: LazyBox<EarlierDays>,
}

#[derive(Default, Serialize, Deserialize)]
struct EarlierDays(Vec<(u32, Amount)>);

shared_default!(EarlierDays);

impl Midnights {
    pub(crate) fn add(&mut self, at: Timestamp) {
        if self.0.len() == KEPT_MIDNIGHTS as usize {
            self.0.remove(0);
        }
        self.0.push(at);
    }

    /// How many have been struck since `at`.
    pub(crate) fn since(&self, at: Timestamp) -> u32 {
        let later = self.0.iter().rev().take_while(|midnight| at < **midnight);
        later.count() as u32
    }
}

impl Earned {
    pub(crate) fn on(&self, day: u32) -> Amount {
        if day == self.day {
            return self.coins;
        }
        let earlier = self.earlier.0.iter().find(|(known, _)| *known == day);
        earlier.map_or(Amount::ZERO, |(_, coins)| *coins)
    }

    pub(crate) fn add(&mut self, day: u32, coins: Amount) {
        if day > self.day {
            let ended = std::mem::replace(&mut self.day, day);
            let earned = std::mem::take(&mut self.coins);
            self.add_earlier(ended, earned);
        }
        if day == self.day {
            self.coins += coins;
        } else {
            self.add_earlier(day, coins);
        }
    }

    fn add_earlier(&mut self, day: u32, coins: Amount) {
        if coins == Amount::ZERO {
            return;
        }
        let total = self.on(day) + coins;
        let days = &mut self.earlier.0;
        days.retain(|(known, _)| *known != day && known + KEPT_MIDNIGHTS > self.day);
        days.reserve_exact(1);
        days.push((day, total));
    }
}
