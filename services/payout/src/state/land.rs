//! The ground: each chunk's zone, which blocks players placed, and which have just paid.

use std::{collections::VecDeque, num::NonZeroU32};

use serde::{Deserialize, Serialize};
use tollgate_collections::{HashMap, prefetch};
use tollgate_events::{Measure, Timestamp, Zone};
use tollgate_gate::{Block, BlockCooldowns, Chunk, Placements, Planes, Spare, Timeline};

use crate::rules::{Pattern, PatternScope};

/// For blocks to forget. Two for each entry added are enough to keep up.
const LOOKS_A_PAYMENT: usize = 4;
/// Of one block's payments.
const MAX_HISTORY: usize = 56;
const SPARE_HISTORY: Spare = Spare { short: 8, long: 32 };

/// A block's latest payout is kept under `None`, and each other player's latest there under their number.
/// So either scope can be answered, whichever was in force before.
type PaidBlock = (Block, Option<NonZeroU32>);

/// Numbers count from 1 here, so that `None` takes no room.
fn paid_to(block: Block, player: u32) -> PaidBlock {
    (block, Some(NonZeroU32::MIN.saturating_add(player)))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Payment {
    at: Timestamp,
    player: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Land {
    pub planes: Planes,
    pub zones: HashMap<Chunk, Zone>,
    pub placements: Placements,
    pub cooldowns: BlockCooldowns,
    last_paid: HashMap<PaidBlock, Payment>,
    /// Who was paid when, at each block of `last_paid` that has paid more than once. Only late actions read it.
    histories: HashMap<Block, Timeline<u32>>,
    /// The keys of `last_paid`, in the order that they are considered for forgetting. Each has a time that its
    /// payment is no older than, which mostly saves looking it up.
    paid_order: VecDeque<(PaidBlock, Timestamp)>,
    latest_paid_at: Timestamp,
}

impl Land {
    pub(super) fn prefetch<'a>(blocks: impl Iterator<Item = (&'a Self, Block)> + Clone) {
        prefetch::buckets(
            blocks
                .clone()
                .map(|(land, block)| land.zones.bucket(&block.chunk())),
        );
        prefetch::buckets(blocks.map(|(land, block)| land.last_paid.bucket(&(block, None))));
    }

    /// Fetches what so many more payments will forget.
    pub(super) fn prefetch_stale(&self, payments: usize, pattern: &Pattern, now: Timestamp) {
        let spare =
            (self.paid_order.len() + payments).saturating_sub(pattern.remembered_blocks.0 as usize);
        let upcoming = self
            .paid_order
            .iter()
            .take(spare.min(LOOKS_A_PAYMENT * payments));
        let stale = upcoming.filter(|(_, known_at)| !known_at.is_within(pattern.window_s, now));
        prefetch::buckets(stale.map(|(key, _)| self.last_paid.bucket(key)));
    }

    /// How long before `now` the block paid, if that is inside the pattern's window.
    pub(crate) fn paid_ago(
        &self,
        block: Block,
        player: u32,
        pattern: &Pattern,
        now: Timestamp,
    ) -> Option<Measure> {
        let last = self.last_paid_ago(block, player, pattern, now)?;
        if last >= Measure::default() {
            return Some(last);
        }
        let history = self.histories.get(&block)?;
        let paid = history.entries()[..history.count_until(now)]
            .iter()
            .rfind(|entry| pattern.scope == PatternScope::World || entry.value == player)?;
        paid.at
            .is_within(pattern.window_s, now)
            .then(|| now.seconds_since(paid.at))
    }

    /// As [`Self::paid_ago`], by the block's latest payout. It is below zero if that is stamped after `now`.
    pub(crate) fn last_paid_ago(
        &self,
        block: Block,
        player: u32,
        pattern: &Pattern,
        now: Timestamp,
    ) -> Option<Measure> {
        let counts =
            |payment: &&Payment| pattern.scope == PatternScope::World || payment.player == player;
        let latest = self.last_paid.get(&(block, None)).filter(counts);
        let paid = latest.or_else(|| self.last_paid.get(&paid_to(block, player)))?;
        paid.at
            .is_within(pattern.window_s, now)
            .then(|| now.seconds_since(paid.at))
    }

    pub(crate) fn note_paid(
        &mut self,
        block: Block,
        player: u32,
        pattern: &Pattern,
        now: Timestamp,
    ) {
        let payment = Payment { at: now, player };
        self.latest_paid_at = self.latest_paid_at.max(now);
        if let Some(before) = self.keep_later((block, None), payment) {
            self.add_to_history(block, before, payment);
            if before.player != player {
                let earlier = before.min(payment);
                self.keep_later(paid_to(block, earlier.player), earlier);
            }
        }
        for _ in 0..LOOKS_A_PAYMENT {
            self.forget_one(pattern, now);
        }
    }

    /// For a world where nobody plays. Drops the paid blocks, once none would damp an action at `clock`.
    pub(crate) fn sweep(&mut self, pattern: &Pattern, clock: Timestamp) {
        self.cooldowns.sweep(clock);
        if !self.latest_paid_at.is_within(pattern.window_s, clock) {
            self.last_paid = HashMap::default();
            self.histories = HashMap::default();
            self.paid_order = VecDeque::new();
        }
    }

    /// Gives back the room that a burst of payouts took.
    pub(crate) fn shrink(&mut self) {
        if self.paid_order.len() < self.paid_order.capacity() / 4 {
            self.last_paid.shrink_to_fit();
            self.histories.shrink_to_fit();
            self.paid_order.shrink_to_fit();
        }
    }

    fn add_to_history(&mut self, block: Block, before: Payment, payment: Payment) {
        let history = self.histories.or_insert_with(block, Timeline::default);
        if history.entries().is_empty() {
            history.insert(before.at, before.player);
        }
        let place = history.insert(payment.at, payment.player);
        if history.entries().len() >= MAX_HISTORY {
            history.thin_singly(place, SPARE_HISTORY);
        }
    }

    /// Returns what was kept before.
    fn keep_later(&mut self, key: PaidBlock, payment: Payment) -> Option<Payment> {
        let mut is_new = false;
        let kept = self.last_paid.or_insert_with(key, || {
            is_new = true;
            payment
        });
        // Reading a new entry back would wait for its place in main memory.
        if is_new {
            self.paid_order.push_back((key, payment.at));
            return None;
        }
        Some(std::mem::replace(kept, payment.max(*kept)))
    }

    /// Players' times differ, so a block that is old to one may be fresh to another: hence the spare room.
    fn forget_one(&mut self, pattern: &Pattern, now: Timestamp) {
        if self.paid_order.len() <= pattern.remembered_blocks.0 as usize {
            return;
        }
        let Some((key, known_at)) = self.paid_order.pop_front() else {
            return;
        };
        let is_fresh = |at: &Timestamp| at.is_within(pattern.window_s, now);
        let latest = || {
            self.last_paid
                .get(&key)
                .map(|paid| paid.at)
                .filter(is_fresh)
        };
        match Some(known_at).filter(is_fresh).or_else(latest) {
            Some(at) => self.paid_order.push_back((key, at)),
            None => {
                self.last_paid.remove(&key);
                if let (block, None) = key {
                    self.histories.remove(&block);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tollgate_events::{Count, Factor};

    use super::*;

    #[test]
    fn paid_blocks_stay_bounded_even_behind_one_from_the_future() {
        let window_s = Count(60);
        let remembered_blocks = Count(100);
        let pattern = Pattern {
            factor: Factor::ONE,
            window_s,
            scope: PatternScope::World,
            remembered_blocks,
        };
        let block = |x| Block::new(x, 0, 0);
        let second = |second: i32| Timestamp::default().plus_s(second);
        let mut land = Land::default();
        land.note_paid(block(-1), 0, &pattern, second(1_000_000));
        for x in 0..10_000 {
            land.note_paid(block(x), 0, &pattern, second(x));
            assert!(
                land.paid_ago(block((x - 59).max(0)), 0, &pattern, second(x))
                    .is_some()
            );
        }
        assert!(land.last_paid.count() <= 101, "{}", land.last_paid.count());
    }

    #[test]
    fn the_room_that_a_burst_took_is_given_back() {
        let pattern = Pattern {
            factor: Factor::ONE,
            window_s: Count(60),
            scope: PatternScope::World,
            remembered_blocks: Count(100),
        };
        let mut land = Land::default();
        for x in 0..7000 {
            let at = Timestamp::default().plus_s((x - 5000).max(0));
            land.note_paid(Block::new(x, 0, 0), 0, &pattern, at);
        }
        assert!(land.paid_order.capacity() >= 5000);
        land.shrink();
        assert!(land.paid_order.capacity() < 200);
    }
}
