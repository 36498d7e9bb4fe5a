//! A slice of the index: the ids of a run of stored events, in pages that never change.
//!
//! The pages are a cache of the input log. Memory holds only a [`Slice`], which says how to check or remake them.

use serde::{Deserialize, Serialize};
use tollgate_events::input::Record;

use super::{Kind, Known};
use crate::admission::{
    fingerprint::{Fingerprint, IdKey},
    is_remembered,
};

/// An id's hash chooses its page, so a look-up reads one page of each slice.
pub const PAGES: usize = 64;

/// An id, its content and its position.
type Entry = [u8; 28];
type Digest = [u8; 16];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slice {
    pub kind: Kind,
    /// The positions of its first and last events in the input log.
    pub first: u64,
    pub last: u64,
    /// Of its entries, so that a page from other logs is never taken for its own.
    digest: Digest,
}

/// What a slice holds, before it is put into pages.
pub struct Contents {
    pub slice: Slice,
    entries: Vec<Entry>,
}

/// One page, known to be sound.
pub(super) struct Page<'a>(&'a [Entry]);

impl Contents {
    pub(super) fn new(kind: Kind, ids: impl Iterator<Item = (IdKey, Known)>) -> Self {
        let entries: Vec<_> = ids.map(|(id, known)| pack(id, known)).collect();
        let position = |entry: Option<&Entry>| entry.map_or(0, |entry| known(entry).position);
        let slice = Slice {
            kind,
            first: position(entries.first()),
            last: position(entries.last()),
            digest: digest(&[entries.as_flattened()]),
        };
        Self { slice, entries }
    }

    /// To be filled again from the log.
    pub fn empty(slice: Slice) -> Self {
        Self {
            slice,
            entries: Vec::new(),
        }
    }

    /// Passes over a record that is not the slice's.
    pub fn add(&mut self, Record { event, .. }: &Record, position: u64) {
        let Slice {
            kind, first, last, ..
        } = self.slice;
        if (first..=last).contains(&position) && is_remembered(event) && Kind::of(event) == kind {
            let Fingerprint { id, content, .. } = Fingerprint::of(event);
            self.entries.push(pack(id, Known { content, position }));
        }
    }

    /// Each page's bytes, by its number: its entries in order, and then a checksum.
    pub fn into_pages(mut self) -> Vec<Vec<u8>> {
        self.entries.sort_unstable();
        let mut rest = &self.entries[..];
        let page = |number| {
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|entry| page_of(entry) == number));
            let entries = own.as_flattened();
            [entries, &self.slice.checksum(number, entries)].concat()
        };
        (0..PAGES).map(page).collect()
    }
}

impl Slice {
    pub fn has_page(&self, number: usize, bytes: &[u8]) -> bool {
        self.open(number, bytes).is_some()
    }

    pub(super) fn open<'a>(&self, number: usize, bytes: &'a [u8]) -> Option<Page<'a>> {
        let (entries, checksum) = bytes.split_last_chunk()?;
        (self.checksum(number, entries) == *checksum).then_some(Page(entries.as_chunks().0))
    }

    fn checksum(&self, number: usize, entries: &[u8]) -> Digest {
        digest(&[&self.digest, &[number as u8], entries])
    }
}

impl Page<'_> {
    pub(super) fn find(&self, id: IdKey) -> impl Iterator<Item = Known> {
        let start = self.0.partition_point(|entry| entry[..id.len()] < id[..]);
        self.0[start..]
            .iter()
            .take_while(move |entry| entry.starts_with(&id))
            .map(known)
    }
}

/// Of an id, or of an entry, which starts with one.
pub(super) fn page_of(id: &[u8]) -> usize {
    usize::from(id[0]) * PAGES / 256
}

fn pack(id: IdKey, Known { content, position }: Known) -> Entry {
    let mut entry = Entry::default();
    entry[..12].copy_from_slice(&id);
    entry[12..20].copy_from_slice(&content);
    entry[20..].copy_from_slice(&position.to_le_bytes());
    entry
}

fn known(entry: &Entry) -> Known {
    Known {
        content: bytes_at(entry, 12),
        position: u64::from_le_bytes(bytes_at(entry, 20)),
    }
}

#[inline]
pub(super) fn bytes_at<const BYTES: usize>(packed: &[u8], start: usize) -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    bytes.copy_from_slice(&packed[start..start + BYTES]);
    bytes
}

fn digest(parts: &[&[u8]]) -> Digest {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part);
    }
    bytes_at(hasher.finalize().as_bytes(), 0)
}
