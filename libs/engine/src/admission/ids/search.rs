//! A batch of look-ups in the index. It needs nothing of the state, so it can be done away from the writer.

use tollgate_events::Map;

use super::{
    Known,
    slice::{Slice, page_of},
};
use crate::admission::fingerprint::IdKey;

/// Bounds a search's memory. The ids that it leaves out are for the next search.
const MAX_WANTED: usize = 1 << 20;

/// Some ids, and the pages where each may be.
#[derive(Default)]
pub struct Search {
    ids: Vec<(IdKey, Vec<Known>)>,
    /// By slice and page: the numbers of the ids to look for there.
    wanted: Map<(Slice, usize), Vec<u32>>,
    count: usize,
}

impl Search {
    /// The pages to read, with those of one slice together and the newest first.
    pub fn pages(&self) -> Vec<(Slice, usize)> {
        let mut pages = Vec::from_iter(self.wanted.keys().copied());
        pages.sort_unstable_by_key(|(slice, number)| (std::cmp::Reverse(slice.last), *number));
        pages
    }

    /// False if `bytes` are damaged, or are any other page.
    #[must_use]
    pub fn read(&mut self, slice: Slice, number: usize, bytes: &[u8]) -> bool {
        let Some(page) = slice.open(number, bytes) else {
            return false;
        };
        for wanted in self
            .wanted
            .swap_remove(&(slice, number))
            .unwrap_or_default()
        {
            let (id, found) = &mut self.ids[wanted as usize];
            found.extend(page.find(*id));
        }
        true
    }

    pub(in crate::admission) fn is_full(&self) -> bool {
        self.count >= MAX_WANTED
    }

    /// The ids are numbered from 0, in the order that they are added.
    pub(in crate::admission) fn add(&mut self, id: IdKey, slices: impl Iterator<Item = Slice>) {
        let number = self.ids.len();
        self.ids.push((id, Vec::new()));
        for slice in slices {
            let page = self.wanted.entry((slice, page_of(&id))).or_default();
            page.push(number as u32);
            self.count += 1;
        }
    }

    pub(in crate::admission) fn take_found(&mut self, number: usize) -> Vec<Known> {
        assert!(self.wanted.is_empty(), "every page has been read");
        std::mem::take(&mut self.ids[number].1)
    }
}
