//! One player's paid actions by their own times: what the dampers and the chain count.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tollgate_collections::{prefetch::fetch, stable_hash};
use tollgate_events::{Count, Id, Timestamp, input::Action};
use tollgate_gate::{Chunk, Spare, Timeline};

use super::{World, window::Window};
use crate::{decide::superseded, rules::Settings};

/// Up to here, nothing is thinned out.
const FEW_ENTRIES: usize = 256;
/// For backlogs, besides those in the windows.
const SPARE_ENTRIES: Spare = Spare {
    short: 512,
    long: 1024,
};
/// Kept before a window, for servers whose events lag each other a little.
const LAG_S: u32 = 60;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PaidActions {
    timeline: Timeline<Paid>,
    repeats: Window<Repeat>,
    chunks: Window<Chunk>,
    /// How many entries the last thinning left.
    thinned_to: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Paid {
    /// Its key's number in each window.
    repeat: u32,
    chunk: u32,
    /// How many of the entries just before it are in its chain.
    variety: u32,
}

/// A player may do hundreds of different things in a window, so an id is kept as its hash. In halves, that needs no padding.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Repeat {
    action: (u32, u32),
    wave: Count,
}

/// What the rules in force make of the windows.
#[derive(Clone, Copy)]
pub(crate) struct Spans {
    repeats_s: Count,
    chunks_s: Count,
    chain_s: Count,
    chain_length: u32,
    only_slide_forward: bool,
}

impl Spans {
    pub(crate) fn of(world: &World) -> Self {
        let Settings {
            diminishing,
            hoarding,
            chain,
            ..
        } = &world.rules.payout;
        Self {
            repeats_s: diminishing.window_s,
            chunks_s: hoarding.window_s,
            chain_s: chain.window_s,
            chain_length: chain.length.0,
            only_slide_forward: superseded::forgets_what_leaves_a_window(world),
        }
    }

    pub(super) fn longest_s(self) -> i64 {
        self.repeats_s.max(self.chunks_s).max(self.chain_s).into()
    }
}

impl PaidActions {
    pub(super) fn prefetch(&self) {
        self.timeline.prefetch();
        for range in [self.repeats.range(), self.chunks.range()] {
            self.timeline
                .entries()
                .get(range.start)
                .into_iter()
                .for_each(fetch);
        }
        self.repeats.prefetch();
        self.chunks.prefetch();
    }

    /// For players who do many different things. It follows [`Self::prefetch`].
    pub(super) fn prefetch_repeats<'a>(asked: impl Iterator<Item = (&'a Self, &'a Action)>) {
        let asked = asked.filter(|(paid, _)| paid.repeats.has_many_keys());
        Window::prefetch_keys(asked.map(|(paid, action)| {
            let oldest = paid.timeline.entries().get(paid.repeats.range().start);
            (
                &paid.repeats,
                repeat_key(action),
                oldest.map_or(0, |oldest| oldest.value.repeat),
            )
        }));
    }

    pub(crate) fn repeats(&self, action: &Action, spans: Spans, at: Timestamp) -> u32 {
        let range = self.within(spans.repeats_s, self.repeats.range(), spans, at);
        let entries = self.timeline.entries();
        self.repeats.count(&repeat_key(action), range, |place| {
            entries[place].value.repeat
        })
    }

    pub(crate) fn in_chunk(&self, chunk: Chunk, spans: Spans, at: Timestamp) -> u32 {
        let range = self.within(spans.chunks_s, self.chunks.range(), spans, at);
        let entries = self.timeline.entries();
        self.chunks
            .count(&chunk, range, |place| entries[place].value.chunk)
    }

    /// The steps of variety that `action` would make: how many of the chain's ids would stand before it.
    pub(crate) fn variety(&self, action: &Id, spans: Spans, at: Timestamp) -> u32 {
        let before = &self.timeline.entries()[..self.timeline.count_until(at)];
        let Some(last) = before
            .last()
            .filter(|last| last.at.is_within(spans.chain_s, at))
        else {
            return 0;
        };
        let chain = &before[before.len().saturating_sub(last.value.variety as usize + 1)..];
        let mut ids = chain
            .iter()
            .filter_map(|entry| self.repeats.key(entry.value.repeat));
        let own = hash_of(action);
        if ids.any(|repeat| repeat.action == own) {
            return 0;
        }
        (chain.len() as u32).min(spans.chain_length - 1)
    }

    pub(crate) fn note(
        &mut self,
        action: &Action,
        chunk: Chunk,
        variety: u32,
        spans: Spans,
        at: Timestamp,
    ) {
        let repeats = self.within(spans.repeats_s, self.repeats.range(), spans, at);
        let chunks = self.within(spans.chunks_s, self.chunks.range(), spans, at);
        let entries = self.timeline.entries();
        let paid = Paid {
            repeat: self.repeats.push(repeat_key(action), repeats, |place| {
                entries[place].value.repeat
            }),
            chunk: self
                .chunks
                .push(chunk, chunks, |place| entries[place].value.chunk),
            variety,
        };
        let place = self.timeline.insert(at, paid);
        if self.timeline.entries().len() >= FEW_ENTRIES.max(self.thinned_to * 3 / 2) {
            self.thin(place, spans, at);
        }
    }

    pub(super) fn count(&self) -> usize {
        self.timeline.entries().len()
    }

    /// The places of the entries in the window that ends at `at`, given those in the last one.
    fn within(
        &self,
        window_s: Count,
        last: Range<usize>,
        spans: Spans,
        at: Timestamp,
    ) -> Range<usize> {
        let outside = at.plus_s(-i64::from(window_s));
        let start = self.timeline.count_until_near(outside, last.start);
        let lowest = if spans.only_slide_forward {
            last.start
        } else {
            0
        };
        start.max(lowest)..self.timeline.count_until_near(at, last.end)
    }

    fn thin(&mut self, newest: usize, spans: Spans, at: Timestamp) {
        let reach_s = spans.longest_s() + i64::from(LAG_S);
        self.timeline.thin(newest, SPARE_ENTRIES, |timeline, end| {
            let last = &timeline.entries()[end];
            let in_windows = timeline.count_until(last.at.plus_s(-reach_s));
            in_windows.min(end.saturating_sub(last.value.variety as usize))..end + 1
        });
        let end = self.timeline.count_until(at);
        let values = || self.timeline.entries().iter().map(|entry| entry.value);
        let repeats = self.repeats.renumber(end, values().map(|paid| paid.repeat));
        let chunks = self.chunks.renumber(end, values().map(|paid| paid.chunk));
        self.thinned_to = self.timeline.entries().len();
        for place in 0..self.thinned_to {
            let paid = self.timeline.value_mut(place);
            paid.repeat = repeats[paid.repeat as usize];
            paid.chunk = chunks[paid.chunk as usize];
        }
    }
}

fn repeat_key(action: &Action) -> Repeat {
    Repeat {
        action: hash_of(&action.action),
        wave: action.wave.unwrap_or_default(),
    }
}

fn hash_of(action: &Id) -> (u32, u32) {
    let hash = stable_hash(&[action.as_bytes()]);
    ((hash >> 32) as u32, hash as u32)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tollgate_gate::Block;

    use super::*;

    const SPANS: Spans = Spans {
        repeats_s: Count(30),
        chunks_s: Count(60),
        chain_s: Count(10),
        chain_length: 8,
        only_slide_forward: false,
    };

    #[test]
    fn it_counts_as_a_plain_list_would_and_stays_small_through_lag_backlogs_and_wrong_stamps() {
        let mut seconds = Vec::new();
        for round in 0..6 {
            let start = round * 2000;
            // On time with some lag, then on another server, and last what the first one held back.
            seconds.extend((start..start + 500).map(|second| second - second * second % 7));
            seconds.push(start + 1_000_000);
            seconds.extend(start + 900..start + 2000);
            seconds.extend(start + 500..start + 800);
        }
        let mut paid = PaidActions::default();
        let mut list = Vec::new();
        for (step, second) in (0_i32..).zip(seconds) {
            // Stretches of few keys and of many.
            let key = step / 40 + step * step % if step / 500 % 2 == 0 { 3 } else { 41 };
            let action = json!({ "action": format!("a{key}"), "pos": { "x": 0, "z": 0 } });
            let action: Action = serde_json::from_str(&action.to_string()).unwrap();
            let chunk = Block::new(key * 16, 0, 0).chunk();
            let at = Timestamp::default().plus_s(second);
            let count = |window_s| {
                let is_counted = |(then, known): &&(i32, i32)| {
                    *known == key && (0..window_s).contains(&(second - then))
                };
                list.iter().rev().take(2500).filter(is_counted).count() as u32
            };
            assert_eq!(paid.repeats(&action, SPANS, at), count(30), "at {second}");
            assert_eq!(paid.in_chunk(chunk, SPANS, at), count(60), "at {second}");
            paid.note(&action, chunk, 0, SPANS, at);
            list.push((second, key));
            assert!(paid.timeline.entries().len() < 3000);
        }
    }
}
