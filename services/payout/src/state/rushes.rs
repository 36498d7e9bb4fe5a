use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tollgate_events::{Id, Map, Timestamp};

/// For each profession. It is one a minute for a week, and only a world whose clock stands still needs it.
const MAX_STRETCHES: usize = 10_080;

/// When a rush is on: for each profession, or for all, the end of each stretch by its start.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Rushes(Map<Option<Id>, BTreeMap<Timestamp, Timestamp>>);

impl Rushes {
    pub(crate) fn is_on(&self, profession: &Id, now: Timestamp) -> bool {
        self.0.iter().any(|(scope, stretches)| {
            scope.as_ref().is_none_or(|only| only == profession)
                && stretches
                    .range(..=now)
                    .next_back()
                    .is_some_and(|(_, end)| now < *end)
        })
    }

    pub(crate) fn add(&mut self, profession: Option<Id>, mut start: Timestamp, mut end: Timestamp) {
        let stretches = self.0.entry(profession).or_default();
        // Rushes do not stack, so those that touch become one.
        while let Some((&other_start, &other_end)) = stretches.range(..=end).next_back()
            && other_end >= start
        {
            stretches.remove(&other_start);
            start = start.min(other_start);
            end = end.max(other_end);
        }
        stretches.insert(start, end);
    }

    /// Drops those that had ended by `oldest`.
    pub(crate) fn forget_before(&mut self, oldest: Timestamp) {
        for stretches in self.0.values_mut() {
            while stretches
                .first_key_value()
                .is_some_and(|(_, end)| *end <= oldest)
            {
                stretches.pop_first();
            }
        }
        self.keep_latest(MAX_STRETCHES);
    }

    pub(crate) fn keep_latest(&mut self, count: usize) {
        for stretches in self.0.values_mut() {
            while stretches.len() > count {
                stretches.pop_first();
            }
        }
    }
}
