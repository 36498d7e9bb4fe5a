//! Which page holds each name, as a fold of the stream of pages. It takes about 30 bytes a name.
//!
//! A name is always written to the last page. A copy in an earlier page is then **stale**.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{BuildHasher, RandomState},
    num::NonZeroU32,
};

use tollgate_events::{Map, to_json};

use super::pages::{Entries, Page};

/// A page that has reached this size gets no more names, since adding one writes the page again.
const OPEN_PAGE_BYTES: usize = 16 * 1024;
const MAX_RECENT_BYTES: usize = 4 * 1024 * 1024;
/// What a name among the recent ones takes besides its text.
const RECENT_ENTRY_BYTES: usize = 64;

type KeyHash = [u32; 3];

#[derive(Default)]
pub(super) struct Index {
    /// The last message that was folded.
    pub read_to: u64,
    /// Where the stream ended when it was last read to its end. Short of the end, a page may be missing, because
    /// a version that lies further on has replaced it.
    pub whole_at: Option<u64>,
    hasher: RandomState,
    places: BTreeMap<KeyHash, Place>,
    /// The message that holds each page.
    seqs: BTreeMap<u32, u64>,
    stale: BTreeMap<u32, BTreeSet<KeyHash>>,
    last_page: Page,
    /// Names that were read lately, so that a leaderboard does not fetch a page for each row every time.
    recent: Map<KeyHash, String>,
    recent_bytes: usize,
}

#[derive(Clone, Copy)]
struct Place {
    page: u32,
    /// The name's hash, so that a player who joins again costs no read. `None` once it is erased.
    name: Option<NonZeroU32>,
}

pub(super) enum Found {
    /// No page has ever had the key.
    Unknown,
    Name(Option<String>),
    InMessage(u64),
}

impl Index {
    pub(super) fn fold(&mut self, seq: u64, page: Page) {
        self.seqs.insert(page.number, seq);
        self.stale.remove(&page.number);
        for (key, name) in &page.entries {
            let key = self.key_hash(key);
            let new = Place {
                page: page.number,
                name: self.name_hash(name.as_deref()),
            };
            let place = self.places.entry(key).or_insert(new);
            if place.page != new.page {
                let earlier = place.page.min(new.page);
                self.stale.entry(earlier).or_default().insert(key);
            }
            if place.page <= new.page && std::mem::replace(place, new).name != new.name {
                self.recent.swap_remove(&key);
            }
        }
        if page.number >= self.last_page.number {
            self.last_page = page;
        }
    }

    pub(super) fn find(&self, key: &str) -> Found {
        let hash = self.key_hash(key);
        let Some(place) = self.places.get(&hash) else {
            return Found::Unknown;
        };
        if place.name.is_none() {
            Found::Name(None)
        } else if place.page == self.last_page.number {
            Found::Name(self.last_page.entries.get(key).cloned().flatten())
        } else if let Some(name) = self.recent.get(&hash) {
            Found::Name(Some(name.clone()))
        } else {
            Found::InMessage(self.seqs[&place.page])
        }
    }

    /// Keeps a name that was just read, unless it has changed meanwhile.
    pub(super) fn remember(&mut self, key: &str, name: &str) {
        if self.recent_bytes > MAX_RECENT_BYTES {
            self.recent.clear();
            self.recent_bytes = 0;
        }
        if self.has(key, Some(name)) {
            self.recent_bytes += RECENT_ENTRY_BYTES + name.len();
            self.recent.insert(self.key_hash(key), name.into());
        }
    }

    pub(super) fn knows(&self, key: &str) -> bool {
        self.places.contains_key(&self.key_hash(key))
    }

    pub(super) fn has(&self, key: &str, name: Option<&str>) -> bool {
        let place = self.places.get(&self.key_hash(key));
        place.and_then(|place| place.name) == self.name_hash(name)
    }

    /// The last page or a new one, with as many of `names` as fit, and at least one.
    pub(super) fn page_with(&self, names: &Entries, max_bytes: usize) -> Page {
        let mut bytes = to_json(&self.last_page.entries).len();
        let mut page = self.last_page.clone();
        if bytes >= OPEN_PAGE_BYTES.min(max_bytes / 2) {
            page.number += 1;
            page.entries.clear();
            bytes = 0;
        }
        for (key, name) in names {
            page.entries.insert(key.clone(), name.clone());
            bytes += to_json(&(key, name)).len();
            if bytes >= max_bytes {
                break;
            }
        }
        page
    }

    /// The first page from `number` on, and its message.
    pub(super) fn page_from(&self, number: u32) -> Option<(u32, u64)> {
        let (number, seq) = self.seqs.range(number..).next()?;
        Some((*number, *seq))
    }

    pub(super) fn page_with_a_stale_copy_of(&self, key: &str) -> Option<u32> {
        let key = self.key_hash(key);
        let mut pages = self.stale.iter();
        pages.find_map(|(page, keys)| keys.contains(&key).then_some(*page))
    }

    pub(super) fn stalest_page(&self) -> Option<u32> {
        let stalest = self.stale.iter().max_by_key(|(_, keys)| keys.len());
        stalest.map(|(page, _)| *page)
    }

    pub(super) fn drop_stale_copies(&self, page: &mut Page) {
        if let Some(stale) = self.stale.get(&page.number) {
            page.entries
                .retain(|key, _| !stale.contains(&self.key_hash(key)));
        }
    }

    fn key_hash(&self, key: &str) -> KeyHash {
        let low = self.hasher.hash_one((0u8, key));
        let high = self.hasher.hash_one((1u8, key));
        [low as u32, (low >> 32) as u32, high as u32]
    }

    fn name_hash(&self, name: Option<&str>) -> Option<NonZeroU32> {
        let hash = self.hasher.hash_one(name?) as u32;
        Some(NonZeroU32::new(hash).unwrap_or(NonZeroU32::MIN))
    }
}
