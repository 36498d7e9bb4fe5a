//! Something that cannot be done again for a while.

use serde::{Deserialize, Serialize};
use tollgate_events::Timestamp;

/// Enough for a few servers' backlogs to arrive side by side.
const REMEMBERED_USES: usize = 8;

/// A use holds up only those that are stamped near it, so a wrong stamp does not hold up all that come before it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Cooldown {
    /// In order of arrival.
    waits: Vec<Wait>,
    /// The latest end among the waits that it has dropped. Nothing before that can be told from a second use.
    forgotten_until: Option<Timestamp>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Wait {
    from: Timestamp,
    ready_at: Timestamp,
}

impl Cooldown {
    /// When the wait that runs at `at` is over, if one does.
    pub fn running(&self, at: Timestamp) -> Option<Timestamp> {
        let running = self.waits.iter().filter(|wait| wait.covers(at));
        running.map(|wait| wait.ready_at).max()
    }

    /// When its last wait is over, unless that is by `at`.
    pub fn last_after(&self, at: Timestamp) -> Option<Timestamp> {
        let ends = self.waits.iter().map(|wait| wait.ready_at);
        ends.filter(|ready_at| at < *ready_at).max()
    }

    /// When it can be done, if a use at `at` that waits until `ready_at` would overlap another's wait.
    pub fn in_the_way(&self, at: Timestamp, ready_at: Timestamp) -> Option<Timestamp> {
        let overlaps = |wait: &&Wait| wait.covers(at) || (at < wait.from && wait.from < ready_at);
        self.waits
            .iter()
            .filter(overlaps)
            .map(|wait| wait.ready_at)
            .chain(self.forgotten_until.filter(|until| at < *until))
            .max()
    }

    pub fn forgotten_until(&self) -> Option<Timestamp> {
        self.forgotten_until
    }

    /// When each use that it remembers was made.
    pub fn uses(&self) -> impl Iterator<Item = Timestamp> {
        self.waits.iter().map(|wait| wait.from)
    }

    pub fn start(&mut self, from: Timestamp, ready_at: Timestamp) {
        // The one that ends first, so that neither a long backlog nor a wrong stamp holds up what comes next.
        if self.waits.len() == REMEMBERED_USES
            && let Some(first) =
                (0..REMEMBERED_USES).min_by_key(|place| self.waits[*place].ready_at)
        {
            let ended = self.waits.remove(first).ready_at;
            self.forgotten_until = self.forgotten_until.max(Some(ended));
        }
        self.waits.reserve_exact(1);
        self.waits.push(Wait { from, ready_at });
    }

    /// Ends the wait that runs at `at` no later than `ready_at`.
    pub fn shorten(&mut self, at: Timestamp, ready_at: Timestamp) {
        for wait in self.waits.iter_mut().filter(|wait| wait.covers(at)) {
            wait.ready_at = wait.ready_at.min(ready_at);
        }
    }

    /// Whether a wait that begins after `at` outlasts `ready_at`.
    pub fn has_later(&self, at: Timestamp, ready_at: Timestamp) -> bool {
        let is_later = |wait: &Wait| wait.from > at && wait.ready_at > ready_at;
        self.waits.iter().any(is_later)
    }
}

impl Wait {
    fn covers(self, at: Timestamp) -> bool {
        (self.from..self.ready_at).contains(&at)
    }
}
