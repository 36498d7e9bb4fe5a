//! When each block last paid, or taught, by an entry that has a `block_cooldown_s`.

use serde::{Deserialize, Serialize};
use tollgate_collections::Recent;
use tollgate_events::{Count, Id, Timestamp};

use crate::Block;

#[derive(Default, Serialize, Deserialize)]
pub struct BlockCooldowns {
    /// The latest payout, and the one that arrived last, so that a backlog is held to its own times too.
    paid: Recent<[Timestamp; 2]>,
    all_end_by: Timestamp,
}

impl BlockCooldowns {
    /// When the block pays again, if a payout is less than the cooldown before or after `at`.
    pub fn ready_at(
        &self,
        block: Block,
        entry: &Id,
        cooldown_s: Count,
        at: Timestamp,
    ) -> Option<Timestamp> {
        let paid = self.paid.get(block.fingerprint(entry))?;
        let is_near =
            |then: &Timestamp| then.is_within(cooldown_s, at) && at.is_within(cooldown_s, *then);
        let nearest = paid.into_iter().filter(is_near).max()?;
        Some(nearest.plus_s(cooldown_s))
    }

    pub fn note_paid(
        &mut self,
        block: Block,
        entry: &Id,
        cooldown_s: Count,
        at: Timestamp,
        remembered: Count,
    ) {
        let key = block.fingerprint(entry);
        let latest = self.paid.get(key).map_or(at, |[latest, _]| latest.max(at));
        self.paid.set(key, [latest, at], remembered.0 as usize);
        self.all_end_by = self.all_end_by.max(at.plus_s(cooldown_s));
    }

    /// For a world where nobody plays.
    pub fn sweep(&mut self, clock: Timestamp) {
        if self.all_end_by <= clock {
            self.paid = Recent::default();
        }
    }
}
