//! Display names. They are kept out of the logs, so that they can be erased.
//!
//! A broker that syncs takes one fsync for each message, so names are stored in pages of many. Every write is
//! fenced by the stream's last sequence number, as a log's is.

mod index;
mod pages;
mod released;

pub use pages::STREAM;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures_util::future::try_join_all;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::{
    sync::{Mutex, MutexGuard},
    time::{Instant, sleep},
};
use tollgate_events::{Id, Map, Set};
use tollgate_log::{
    Broker, LogError, TIMEOUT, Unavailable,
    api::{Which, trouble},
};

use self::{
    index::{Found, Index},
    pages::{Entries, Page, Pages},
};

/// How many erasures one [`Names::set`] should hold, where others wait for it. Each may write a page of its own.
pub const MAX_ERASURES: usize = 8;
/// How many names a copy of all of them should store at once.
pub const COPIED_AT_ONCE: usize = 8192;
const PAGE_BYTES: usize = 64 * 1024;
const PAUSE: Duration = Duration::from_millis(10);
const PAGES_AT_ONCE: usize = 8;
/// A longer list is the projector's, which does not ask for the same names again.
const MAX_REMEMBERED: usize = 1000;

/// Clones share one index, which is read from the stream when it is first needed.
#[derive(Clone)]
pub struct Names {
    pages: Pages,
    index: Arc<Mutex<Index>>,
    /// Whether the released version's bucket is known to hold no names.
    has_moved: Arc<AtomicBool>,
}

impl Names {
    pub async fn open(broker: &Broker) -> Result<Self, Unavailable> {
        Ok(Self {
            pages: Pages::open(broker).await?,
            index: Arc::default(),
            has_moved: Arc::default(),
        })
    }

    /// For the gateway. It moves the released version's names to pages, where an erasure reaches them, and reads
    /// the index now, so that no commit waits for that.
    pub async fn open_to_write(broker: &Broker) -> Result<Self, LogError> {
        let names = Self::open(broker).await?;
        let prepare = || async {
            names.move_released().await?;
            drop(names.current_index().await?);
            Ok(())
        };
        broker.retry_at_start(prepare).await?;
        Ok(names)
    }

    /// Sets or erases each name, by world and player. One that is stored already is not written again.
    pub async fn set(&self, names: &Map<(&Id, &Id), Option<&str>>) -> Result<(), Unavailable> {
        let entries = names
            .iter()
            .map(|((world, player), name)| (key(world, player), name.map(String::from)));
        self.set_by_key(entries.collect()).await
    }

    /// As [`Self::set`], with the keys that [`Self::for_each`] gives.
    pub async fn set_by_key(&self, names: Map<String, Option<String>>) -> Result<(), Unavailable> {
        self.store(names, Index::has).await
    }

    /// The name of each world's player, in order. It sees every name that any process had stored before the call.
    pub async fn get(&self, players: &[(&Id, &Id)]) -> Result<Vec<Option<String>>, Unavailable> {
        let keys = Vec::from_iter(players.iter().map(|(world, player)| key(world, player)));
        // The bucket is read first, since names move from there to the pages.
        let mut names = match keys.is_empty() || self.has_moved().await? {
            true => vec![None; keys.len()],
            false => released::get(&self.pages.broker, &keys).await?,
        };
        let mut unread = Vec::from_iter(0..keys.len());
        while !unread.is_empty() {
            let index = self.current_index().await?;
            let read_to = index.read_to;
            let mut wanted = Map::<u64, Vec<usize>>::default();
            for at in std::mem::take(&mut unread) {
                match index.find(&keys[at]) {
                    Found::Unknown => {}
                    Found::Name(name) => names[at] = name,
                    Found::InMessage(seq) => wanted.entry(seq).or_default().push(at),
                }
            }
            drop(index);
            let wanted = Vec::from_iter(wanted);
            for wanted in wanted.chunks(PAGES_AT_ONCE) {
                let reads = wanted.iter().map(|(seq, _)| self.page_in(*seq, read_to));
                for (page, (_, places)) in try_join_all(reads).await?.into_iter().zip(wanted) {
                    let Some(page) = page else {
                        unread.extend(places);
                        continue;
                    };
                    for &at in places {
                        names[at] = page.entries.get(&keys[at]).cloned().flatten();
                    }
                }
            }
            if !wanted.is_empty() && keys.len() <= MAX_REMEMBERED {
                let mut index = self.index.lock().await;
                for (key, name) in keys.iter().zip(&names) {
                    name.iter().for_each(|name| index.remember(key, name));
                }
            }
        }
        Ok(names)
    }

    /// Gives every key and its name. One that changes meanwhile may come twice, and the later name is the newer.
    pub async fn for_each<E: From<Unavailable>>(
        &self,
        mut take: impl FnMut(String, String) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut take_all = |entries: Entries| {
            let mut entries = entries.into_iter();
            entries.try_for_each(|(key, name)| name.map_or(Ok(()), |name| take(key, name)))
        };
        if !self.has_moved().await? {
            let mut seq = 0;
            let mut entries = Entries::default();
            while released::read_on(&self.pages.broker, &mut seq, &mut entries).await? {
                take_all(std::mem::take(&mut entries))?;
            }
        }
        let mut next = 0;
        while let Some((index, mut page)) = self.current_page_from(next).await? {
            index.drop_stale_copies(&mut page);
            drop(index);
            next = page.number + 1;
            take_all(page.entries)?;
        }
        Ok(())
    }

    /// Removes every name of these worlds, which must be out of service for good.
    pub async fn forget(&self, worlds: &[Id]) -> Result<(), Unavailable> {
        let worlds = Set::from_iter(worlds.iter().map(escaped));
        let is_theirs = |key: &str| {
            key.split_once('.')
                .is_some_and(|(world, _)| worlds.contains(world))
        };
        let mut next = 0;
        while let Some((mut index, mut page)) = self.current_page_from(next).await? {
            let number = page.number;
            let count = page.entries.len();
            page.entries.retain(|key, _| !is_theirs(key));
            if page.entries.len() == count || self.write(&mut index, page).await? {
                next = number + 1;
            }
        }
        Ok(())
    }

    async fn store(
        &self,
        mut names: Entries,
        is_stored: fn(&Index, &str, Option<&str>) -> bool,
    ) -> Result<(), Unavailable> {
        if names.is_empty() {
            return Ok(());
        }
        let erased = names.iter().filter(|(_, name)| name.is_none());
        let erased = Vec::from_iter(erased.map(|(key, _)| key.clone()));
        let max_bytes = PAGE_BYTES.min(self.pages.broker.max_message_bytes() / 2);
        let mut index = self.current_index().await?;
        // A page is tidied for each that is written. That bounds both the wait and what replaced names take up.
        let mut to_tidy = 0;
        loop {
            names.retain(|key, name| !is_stored(&index, key, name.as_deref()));
            if names.is_empty() {
                break;
            }
            let page = index.page_with(&names, max_bytes);
            to_tidy += usize::from(self.write(&mut index, page).await?);
        }
        for key in &erased {
            while let Some(number) = index.page_with_a_stale_copy_of(key) {
                self.tidy(&mut index, number).await?;
                to_tidy = 0;
            }
        }
        for _ in 0..to_tidy {
            if let Some(number) = index.stalest_page() {
                self.tidy(&mut index, number).await?;
            }
        }
        Ok(())
    }

    /// Writes a page again without its stale copies, unless another writer has got in first.
    async fn tidy(&self, index: &mut Index, number: u32) -> Result<(), Unavailable> {
        let (_, seq) = index.page_from(number).expect("the page has been folded");
        match self.pages.read(Which::At(seq)).await? {
            Some((_, Some(mut page))) => {
                index.drop_stale_copies(&mut page);
                self.write(index, page).await.map(drop)
            }
            _ => self.follow_rival(index).await,
        }
    }

    /// False if another writer got in first. The index then has what that one wrote.
    async fn write(&self, index: &mut Index, page: Page) -> Result<bool, Unavailable> {
        if !self.pages.write(index.read_to, &page).await? {
            self.follow_rival(index).await?;
            return Ok(false);
        }
        index.read_to += 1;
        index.whole_at = Some(index.read_to);
        index.fold(index.read_to, page);
        Ok(true)
    }

    /// A cluster refuses a write as soon as a rival's is proposed, which is a little before that can be read.
    async fn follow_rival(&self, index: &mut Index) -> Result<(), Unavailable> {
        let read_to = index.read_to;
        let deadline = Instant::now() + TIMEOUT;
        while Instant::now() < deadline {
            self.catch_up(index).await?;
            if index.read_to != read_to {
                return Ok(());
            }
            sleep(PAUSE).await;
        }
        // No rival explains it, so the index may be what is wrong.
        *index = Index::default();
        Err(trouble(STREAM, "it is not as it was last read"))
    }

    /// The page in a message that the index named when it had read to `read_to`. `None` if it has been replaced.
    async fn page_in(&self, seq: u64, read_to: u64) -> Result<Option<Page>, Unavailable> {
        let page = self.pages.read(Which::At(seq)).await?;
        let page = page.and_then(|(_, page)| page);
        if page.is_none() && self.pages.last_seq().await? == read_to {
            // Nothing has replaced it, so it was deleted by hand.
            *self.index.lock().await = Index::default();
        }
        Ok(page)
    }

    /// The first page from `number` on, as the index has it.
    async fn current_page_from(
        &self,
        number: u32,
    ) -> Result<Option<(MutexGuard<'_, Index>, Page)>, Unavailable> {
        let mut index = self.current_index().await?;
        while let Some((_, seq)) = index.page_from(number) {
            match self.pages.read(Which::At(seq)).await? {
                Some((_, Some(page))) => return Ok(Some((index, page))),
                _ => self.follow_rival(&mut index).await?,
            }
        }
        Ok(None)
    }

    async fn current_index(&self) -> Result<MutexGuard<'_, Index>, Unavailable> {
        // Asked before the lock is taken, so that readers do not wait for each other's answers.
        let last_seq = self.pages.last_seq().await?;
        let mut index = self.index.lock().await;
        if index.whole_at != Some(last_seq) {
            self.catch_up(&mut index).await?;
        }
        Ok(index)
    }

    async fn catch_up(&self, index: &mut Index) -> Result<(), Unavailable> {
        let last_seq = self.pages.last_seq().await?;
        if index.whole_at == Some(last_seq) {
            return Ok(());
        }
        if last_seq < index.read_to {
            tracing::warn!("{STREAM} has lost its tail, and is read again");
            *index = Index::default();
        }
        index.whole_at = None;
        while let Some((seq, page)) = self.pages.read(Which::From(index.read_to + 1)).await? {
            index.read_to = seq;
            if let Some(page) = page {
                index.fold(seq, page);
            }
        }
        index.read_to = index.read_to.max(last_seq);
        index.whole_at = Some(index.read_to);
        Ok(())
    }

    async fn has_moved(&self) -> Result<bool, Unavailable> {
        let has_moved = self.has_moved.load(Ordering::Relaxed)
            || released::is_empty(&self.pages.broker).await?;
        self.has_moved.fetch_or(has_moved, Ordering::Relaxed);
        Ok(has_moved)
    }

    async fn move_released(&self) -> Result<(), Unavailable> {
        if self.has_moved().await? {
            return Ok(());
        }
        tracing::info!("moving display names to {STREAM}");
        let broker = &self.pages.broker;
        // Another gateway may have finished first, and have changed or erased a name since.
        let is_moved = |index: &Index, key: &str, _: Option<&str>| index.knows(key);
        let mut seq = 0;
        let mut names = Entries::default();
        while released::read_on(broker, &mut seq, &mut names).await? {
            if names.len() >= COPIED_AT_ONCE {
                self.store(std::mem::take(&mut names), is_moved).await?;
            }
        }
        self.store(names, is_moved).await?;
        released::empty(broker).await
    }
}

fn key(world: &Id, player: &Id) -> String {
    format!("{}.{}", escaped(world), escaped(player))
}

/// Backups hold keys in this form, in which an id has no dot.
fn escaped(id: &Id) -> String {
    utf8_percent_encode(id, NON_ALPHANUMERIC)
        .to_string()
        .replace('%', "=")
}
