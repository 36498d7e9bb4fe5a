//! How many of a shop entry have been bought, by everyone or by one player.

use serde::{Deserialize, Serialize};
use tollgate_events::{Amount, Count};

use super::days::Earned;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sold {
    total: u64,
    daily: Earned,
}

/// The most that can be bought: in all, and in a day.
#[derive(Clone, Copy)]
pub(crate) struct Quota(pub Option<Count>, pub Option<Count>);

impl Quota {
    pub(crate) fn is_set(self) -> bool {
        self.0.or(self.1).is_some()
    }

    /// `None` where there is no limit.
    pub(crate) fn left(self, sold: Option<&Sold>, day: u32) -> Option<u32> {
        let total = sold.map_or(0, |sold| sold.total.into());
        let today = sold.map_or(0, |sold| sold.daily.on(day).units());
        let left =
            |(most, gone): (Option<Count>, i128)| Some((i128::from(most?.0) - gone).max(0) as u32);
        [(self.0, total), (self.1, today)]
            .into_iter()
            .filter_map(left)
            .min()
    }
}

impl Sold {
    pub(crate) fn add(&mut self, day: u32, count: u32) {
        self.total += u64::from(count);
        self.daily.add(day, Count(count).into());
    }

    /// A refund frees as much of `day`'s quota as has been used.
    pub(crate) fn take_back(&mut self, day: u32, count: u32) {
        self.total = self.total.saturating_sub(count.into());
        let freed = self.daily.on(day).min(Amount::from(Count(count)));
        self.daily.add(day, -freed);
    }
}
