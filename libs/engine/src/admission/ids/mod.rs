//! Every id that the input log holds: the recent ones in memory, and the rest in slices of an index.

mod queue;
mod search;
mod slice;

pub use search::Search;
pub use slice::{Contents, PAGES, Slice};

use std::{num::NonZeroUsize, ops::Range};

use serde::{Deserialize, Serialize};
use tollgate_collections::{HashMap, prefetch};
use tollgate_events::{
    Timestamp,
    input::{Event, Input},
};
use xorf::{Filter, Xor8, Xor16};

use self::{
    queue::{Queue, Remembered},
    slice::bytes_at,
};
use super::fingerprint::{Content, Fingerprint, IdKey, Lane};

/// For so long, an action's retry is known even if its `at` has changed.
const RECENT_S: i64 = 10 * 60;
pub const RECENT_IDS: NonZeroUsize = NonZeroUsize::new(1 << 20).expect("it is not zero");
/// A page of a slice must fit one of the broker's messages.
pub const MAX_RECENT_IDS: usize = 1 << 24;
const SLICES_IN_A_WINDOW: usize = 16;
/// An action may not take the id of a request in the latest so many slices. Asking them all would slow every action.
const REQUEST_SLICES_FOR_AN_ACTION: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// Found by its `at`, so it costs no memory once it is old.
    Action,
    /// Any other input. Found by a filter, whatever its `at`.
    Request,
}

/// What is remembered of a stored event.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Known {
    pub content: Content,
    /// In the input log, so that a duplicate can be told what the original caused.
    pub position: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ids {
    /// By [`Kind`].
    tracks: [Track; 2],
    horizons: HashMap<Lane, Horizon>,
    /// How many actions' ids memory holds at most. With `None` it holds every id, and there is no index.
    #[serde(skip)]
    pub window: Option<NonZeroUsize>,
    /// Slices that have been cut, and not yet handed out to be stored.
    #[serde(skip)]
    pub cut: Vec<Contents>,
}

/// The ids of one kind.
#[derive(Default, Serialize, Deserialize)]
struct Track {
    recent: Queue,
    /// How many of the most recent are in no slice yet. Those must stay in memory.
    unsliced: usize,
    slices: Vec<(Slice, Summary)>,
    /// How many of the slices hold ids that have left memory.
    forgotten: usize,
}

/// What tells, from memory, that a slice does not hold an event.
#[derive(Serialize, Deserialize)]
enum Summary {
    Times {
        first: Timestamp,
        last: Timestamp,
    },
    /// Together they take 3.7 bytes an id, and are wrong once in 2^24 times. The second is seldom read.
    Filters(Xor16, Xor8),
}

/// Where a player's actions went when they left memory.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Horizon {
    /// The latest of their times. An action after it is surely new.
    at: Timestamp,
    /// The first slice that has one at that very time. In a game whose clock stands still, every action is there.
    first_slice_at: u32,
    first_slice: u32,
    last_slice: u32,
}

impl Kind {
    fn of(event: &Event) -> Self {
        match event.body {
            Input::ActionPerformed(_) => Self::Action,
            _ => Self::Request,
        }
    }
}

impl Ids {
    /// Fetches what asking about these will read.
    pub(super) fn prefetch<'a>(&self, asked: impl Iterator<Item = &'a Fingerprint> + Clone) {
        for Track { recent, .. } in &self.tracks {
            prefetch::buckets(asked.clone().map(|asked| recent.bucket(asked.id)));
        }
        prefetch::buckets(asked.map(|asked| self.horizons.bucket(&asked.lane)));
    }

    /// Fetches what remembering so many more actions will push out.
    pub(super) fn prefetch_oldest(&self, count: usize) {
        let Some(window) = self.window else { return };
        let recent = &self.track(Kind::Action).recent;
        let oldest = recent.oldest((recent.count() + count).saturating_sub(window.get()));
        prefetch::buckets(oldest.clone().map(|old| recent.bucket(old.id)));
        prefetch::buckets(oldest.map(|old| self.horizons.bucket(&old.lane)));
    }

    /// The events in memory that have this id, in no order. There are several only in old history.
    pub(super) fn recent(&self, id: IdKey) -> impl Iterator<Item = Known> {
        self.tracks
            .iter()
            .flat_map(move |track| track.recent.find(id))
    }

    /// How many slices of each [`Kind`] a search must cover, as things stand.
    pub(super) fn forgotten(&self) -> [usize; 2] {
        self.tracks.each_ref().map(|track| track.forgotten)
    }

    /// The slices, past those that are `searched`, that may hold an earlier event with this one's id.
    #[inline]
    pub(super) fn may_hold_copy(
        &self,
        fingerprint: &Fingerprint,
        event: &Event,
        searched: [usize; 2],
    ) -> impl Iterator<Item = Slice> {
        let requests = self.track(Kind::Request).forgotten;
        let numbers = match Kind::of(event) {
            Kind::Request => [0..0, 0..requests],
            Kind::Action => [
                (self.horizons.get(&fingerprint.lane))
                    .map_or(0..0, |horizon| horizon.slices_for(event.at)),
                requests.saturating_sub(REQUEST_SLICES_FOR_AN_ACTION)..requests,
            ],
        };
        let [actions, requests] = [0, 1].map(|kind| {
            let Range { start, end } = numbers[kind];
            let unsearched = start.max(searched[kind]).min(end)..end;
            self.tracks[kind].may_hold(unsearched, fingerprint.id, event.at)
        });
        actions.chain(requests)
    }

    pub(super) fn may_hold_request(&self, id: IdKey) -> impl Iterator<Item = Slice> {
        let requests = self.track(Kind::Request);
        requests.may_hold(0..requests.forgotten, id, Timestamp::default())
    }

    /// Oldest first.
    pub(super) fn forgotten_actions(&self) -> impl Iterator<Item = Slice> {
        let actions = self.track(Kind::Action);
        let slices = actions.slices[..actions.forgotten].iter();
        slices.map(|(slice, _)| *slice)
    }

    pub(super) fn remember(
        &mut self,
        fingerprint: Fingerprint,
        event: &Event,
        position: u64,
        received_at: Timestamp,
    ) {
        let kind = Kind::of(event);
        let track = &mut self.tracks[kind as usize];
        let entry = Remembered {
            fingerprint,
            at: event.at,
            position,
        };
        track.recent.push(&entry, received_at);
        track.unsliced += 1;
        let Some(window) = self.window else { return };
        let slice_ids = window.get().div_ceil(SLICES_IN_A_WINDOW);
        if track.unsliced >= slice_ids {
            self.cut.push(track.cut(kind));
        }
        let [actions, requests] = &mut self.tracks;
        while let Some((action, slice)) = actions.forget_oldest(window.get(), received_at) {
            let own = Horizon::of(action.at, slice);
            (self.horizons)
                .or_insert_with(action.fingerprint.lane, || own)
                .extend(own);
        }
        // One slice more than it must, so that a quick retry finds its request while the slice is being stored.
        while requests.forget_oldest(2 * slice_ids, received_at).is_some() {}
    }

    fn track(&self, kind: Kind) -> &Track {
        &self.tracks[kind as usize]
    }
}

impl Track {
    fn cut(&mut self, kind: Kind) -> Contents {
        let entries = self.recent.newest(std::mem::take(&mut self.unsliced));
        let summary = match kind {
            Kind::Action => {
                let times = entries.clone().map(|entry| entry.at);
                Summary::Times {
                    first: times.clone().min().unwrap_or_default(),
                    last: times.max().unwrap_or_default(),
                }
            }
            Kind::Request => {
                let keys = |which: usize| {
                    let keys = entries
                        .clone()
                        .map(|entry| filter_keys(entry.fingerprint.id)[which]);
                    let mut keys = Vec::from_iter(keys);
                    // A filter cannot be made from a key that comes twice.
                    keys.sort_unstable();
                    keys.dedup();
                    keys
                };
                Summary::Filters(Xor16::from(&keys(0)), Xor8::from(&keys(1)))
            }
        };
        let ids = entries.map(|entry| (entry.fingerprint.id, entry.known()));
        let contents = Contents::new(kind, ids);
        self.slices.push((contents.slice, summary));
        contents
    }

    /// Takes the oldest id out of memory if it is due to go, and says which slice has it.
    #[inline]
    fn forget_oldest(&mut self, max_ids: usize, now: Timestamp) -> Option<(Remembered, u32)> {
        let is_due = self.recent.count() > max_ids
            || !self.recent.oldest_receipt()?.is_within(RECENT_S, now);
        if !is_due || self.recent.count() == self.unsliced {
            return None;
        }
        let entry = self.recent.pop()?;
        if (self.slices.get(self.forgotten)).is_some_and(|(next, _)| next.first == entry.position) {
            self.forgotten += 1;
        }
        Some((entry, self.forgotten as u32 - 1))
    }

    fn may_hold(
        &self,
        numbers: Range<usize>,
        id: IdKey,
        at: Timestamp,
    ) -> impl Iterator<Item = Slice> {
        let may_hold = move |(_, summary): &&(Slice, Summary)| match summary {
            Summary::Times { first, last } => (*first..=*last).contains(&at),
            Summary::Filters(first, second) => {
                let keys = filter_keys(id);
                first.contains(&keys[0]) && second.contains(&keys[1])
            }
        };
        let slices = self.slices[numbers].iter().filter(may_hold);
        slices.map(|(slice, _)| *slice)
    }
}

impl Horizon {
    fn of(at: Timestamp, slice: u32) -> Self {
        Self {
            at,
            first_slice_at: slice,
            first_slice: slice,
            last_slice: slice,
        }
    }

    fn extend(&mut self, next: Self) {
        self.last_slice = next.last_slice;
        if next.at > self.at {
            self.at = next.at;
            self.first_slice_at = next.first_slice_at;
        }
    }

    fn slices_for(&self, at: Timestamp) -> Range<usize> {
        let first = match at.cmp(&self.at) {
            std::cmp::Ordering::Greater => return 0..0,
            std::cmp::Ordering::Equal => self.first_slice_at,
            std::cmp::Ordering::Less => self.first_slice,
        };
        first as usize..self.last_slice as usize + 1
    }
}

/// They differ, so that the two filters are not wrong about the same ids.
fn filter_keys(id: IdKey) -> [u64; 2] {
    [0, 4].map(|start| u64::from_le_bytes(bytes_at(&id, start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_of_requests_takes_under_four_bytes_an_id() {
        let count = RECENT_IDS.get() / SLICES_IN_A_WINDOW;
        let mut track = Track {
            unsliced: count,
            ..Track::default()
        };
        for position in 0..count as u64 {
            let id = bytes_at(blake3::hash(&position.to_le_bytes()).as_bytes(), 0);
            let entry = Remembered {
                fingerprint: Fingerprint {
                    id,
                    content: [0; 8],
                    lane: id,
                },
                at: Timestamp::default(),
                position,
            };
            track.recent.push(&entry, entry.at);
        }
        track.cut(Kind::Request);
        let [summary @ (_, Summary::Filters(first, second))] = &track.slices[..] else {
            panic!("it is one slice of requests")
        };
        let bytes = size_of_val(summary)
            + size_of_val(&*first.fingerprints)
            + size_of_val(&*second.fingerprints);
        assert!(bytes < 4 * count, "{bytes}");
    }
}
