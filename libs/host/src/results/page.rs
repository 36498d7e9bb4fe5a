//! One commit of a service, as its readers share it: an index, and chunks of lines that come and go.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak},
};

use tollgate_events::{Service, input::Event};
use tollgate_log::{Commit, Cursor, Halt, LogError, Parts, Stream};

use super::{
    budget::{Cache, Charge},
    entry::{Chunk, RawDerived},
    index::Index,
    result_log::ResultLog,
};

/// What a page costs however little it holds.
const PAGE_BYTES: usize = 1024;

/// A place between two commits of a service's log.
#[derive(Debug, Clone, Copy, Default)]
pub struct Mark {
    pub own: Cursor,
    /// How far the inputs are answered.
    pub input: Cursor,
}

/// One commit. Its entries are numbered from 0. Holding it keeps none of its events in memory.
#[derive(Clone)]
pub struct Page {
    pub(super) result_log: Arc<ResultLog>,
    pub(super) shared: Arc<SharedPage>,
}

pub(super) struct SharedPage {
    pub to: Mark,
    index: Index,
    chunks: Mutex<Vec<Weak<Chunk>>>,
    parts: OnceLock<Parts>,
    _charge: Charge,
}

/// The pages of one log that are in memory.
pub(super) struct PageCache {
    cache: Arc<Cache>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// By the message that each follows.
    pages: BTreeMap<u64, Weak<SharedPage>>,
    prune_at: usize,
}

impl Page {
    pub fn to(&self) -> Mark {
        self.shared.to
    }

    pub fn entry_count(&self) -> usize {
        self.shared.index.entry_count()
    }

    /// The entries for the input at this position.
    pub fn caused_by(&self, input: u64) -> Range<usize> {
        self.shared.index.caused_by(input)
    }

    /// The position of an entry's input.
    pub fn input_of(&self, entry: usize) -> u64 {
        self.shared.index.input_of(entry)
    }

    /// The first entry from `entry` on that is of the world, or else the count.
    pub fn next_in_world(&self, entry: usize, world_json: &str) -> usize {
        (self.shared.index).next_in_world(entry, world_json.as_bytes())
    }

    /// The world's first input from position `from` on that has entries. In progression's pages, a
    /// `clock.advanced` counts too.
    pub fn next_input(&self, from: u64, world_json: &str) -> Result<Option<(u64, Event)>, Halt> {
        self.shared.index.next_input(from, world_json.as_bytes())
    }

    /// Whether [`Self::entry`] would need nothing from the broker.
    pub fn has_at_hand(&self, entry: usize) -> bool {
        let place = self.shared.index.place_of(entry);
        place.is_none_or(|(chunk, _)| self.shared.chunk(chunk).is_some())
    }

    pub async fn entry(&self, entry: usize) -> Result<RawDerived, LogError> {
        let index = &self.shared.index;
        let Some((number, line)) = index.place_of(entry) else {
            return Ok(index.entry(entry, None));
        };
        let chunk = match self.shared.chunk(number) {
            Some(chunk) => chunk,
            None => Box::pin(self.result_log.load_chunk(&self.shared, number)).await?,
        };
        Ok(index.entry(entry, Some((chunk, line))))
    }
}

impl SharedPage {
    pub(super) fn chunk(&self, number: usize) -> Option<Arc<Chunk>> {
        lock(&self.chunks)[number].upgrade()
    }

    pub(super) async fn read_chunk(
        &self,
        log: &Stream,
        number: usize,
    ) -> Result<Vec<u8>, LogError> {
        let parts = match self.parts.get() {
            Some(parts) => parts,
            None => {
                let parts = Parts::of(log, self.to.own).await?;
                self.parts.get_or_init(|| parts)
            }
        };
        parts
            .read(log, self.index.chunks[number].bytes.clone())
            .await
    }
}

impl PageCache {
    pub(super) fn new(cache: Arc<Cache>) -> Self {
        Self {
            cache,
            known: Mutex::default(),
        }
    }

    /// The page after `from`.
    pub(super) fn find(&self, from: Mark) -> Option<Arc<SharedPage>> {
        lock(&self.known).pages.get(&from.own.seq)?.upgrade()
    }

    /// The middle of a night or a payroll is left out until somebody asks, so that it displaces no other world's.
    pub(super) fn add(
        &self,
        service: Service,
        from: Mark,
        to: Mark,
        inputs: &[Commit],
        body: &[u8],
    ) -> Result<Arc<SharedPage>, Halt> {
        let index = Index::new(service, inputs, body)?;
        let page = Arc::new(SharedPage {
            to,
            chunks: Mutex::new(index.chunks.iter().map(|_| Weak::new()).collect()),
            parts: OnceLock::new(),
            _charge: self.cache.usage.charge(PAGE_BYTES + index.bytes()),
            index,
        });
        self.cache.keep(page.clone());
        for (number, place) in page.index.chunks.iter().enumerate() {
            if place.ends_a_run {
                self.add_chunk(&page, number, body[place.bytes.clone()].into());
            }
        }
        let mut known = lock(&self.known);
        if known.pages.len() > known.prune_at {
            known.pages.retain(|_, page| page.strong_count() > 0);
            known.prune_at = 2 * known.pages.len() + 16;
        }
        known.pages.insert(from.own.seq, Arc::downgrade(&page));
        Ok(page)
    }

    /// The page stays for as long as its newest chunk, since it would take the whole commit to make it again.
    pub(super) fn add_chunk(
        &self,
        page: &Arc<SharedPage>,
        number: usize,
        bytes: Vec<u8>,
    ) -> Arc<Chunk> {
        let chunk = Arc::new(Chunk::new(bytes, &self.cache.usage));
        lock(&page.chunks)[number] = Arc::downgrade(&chunk);
        self.cache.keep(Arc::new((page.clone(), chunk.clone())));
        chunk
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
