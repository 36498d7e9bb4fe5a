//! A partition's index of old ids, on NATS. It is a cache: a slice that is missing or damaged is made again from the
//! input log.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::sync::{Mutex, mpsc};
use tollgate_engine::admission::{Contents, PAGES, Search, Slice};
use tollgate_events::input::Record;
use tollgate_host::cache::{self, Bucket, CacheStore};
use tollgate_log::{Broker, INPUT_LOG, Log, LogError, Partition, Unavailable, parse_lines};

const PAGES_AT_ONCE: usize = 8;
/// A writer that cuts slices faster than they are stored waits, so that they do not fill its memory.
const QUEUED_SLICES: usize = 8;

#[derive(Clone)]
pub(crate) struct Index {
    broker: Broker,
    partition: Partition,
    pages: Bucket,
    /// Held while a slice is made again, so that several searches do not each read the log for it.
    remaking: Arc<Mutex<()>>,
}

impl Index {
    pub(crate) async fn open(broker: &Broker, partition: Partition) -> Result<Self, Unavailable> {
        Ok(Self {
            broker: broker.clone(),
            partition,
            pages: cache::IDS.open(broker, partition, "pages").await?,
            remaking: Arc::default(),
        })
    }

    /// Stores the slices that are sent to it, until the sender is dropped.
    pub(crate) fn spawn_storer(&self) -> mpsc::Sender<Contents> {
        let (sender, mut slices) = mpsc::channel::<Contents>(QUEUED_SLICES);
        let index = self.clone();
        tokio::spawn(async move {
            while let Some(contents) = slices.recv().await {
                let slice = contents.slice;
                // Another gateway, or this one before a restart, has cut the same slices.
                let last = index.fetch(slice, PAGES - 1).await.ok().flatten();
                if !last.is_some_and(|bytes| slice.has_page(PAGES - 1, &bytes)) {
                    index.store(slice, &into_pages(contents).await).await;
                }
            }
        });
        sender
    }

    /// Says how many pages that took.
    pub(crate) async fn search(&self, search: &mut Search) -> Result<usize, LogError> {
        let wanted = search.pages();
        let mut missing = Vec::new();
        let fetch = async |(slice, number)| (slice, number, self.fetch(slice, number).await);
        let mut fetched = stream::iter(wanted.clone())
            .map(fetch)
            .buffered(PAGES_AT_ONCE);
        while let Some((slice, number, bytes)) = fetched.next().await {
            if !bytes?.is_some_and(|bytes| search.read(slice, number, &bytes)) {
                missing.push((slice, number));
            }
        }
        for missing in missing.chunk_by(|(one, _), (other, _)| one == other) {
            let _alone = self.remaking.lock().await;
            let mut remade: Option<Vec<Vec<u8>>> = None;
            for &(slice, number) in missing {
                if remade.is_none()
                    && let Some(bytes) = self.fetch(slice, number).await?
                    && search.read(slice, number, &bytes)
                {
                    continue;
                }
                let pages = match remade.take() {
                    Some(pages) => pages,
                    None => self.remake(slice).await?,
                };
                assert!(
                    search.read(slice, number, &pages[number]),
                    "it was just made"
                );
                remade = Some(pages);
            }
        }
        Ok(wanted.len())
    }

    async fn remake(&self, slice: Slice) -> Result<Vec<Vec<u8>>, LogError> {
        tracing::info!(
            "the index of ids from {} to {} in partition {} is made again",
            slice.first,
            slice.last,
            self.partition
        );
        let mut log = Log::new(self.broker.stream(self.partition, INPUT_LOG).await?);
        log.seek_event(slice.first).await?;
        let mut contents = Contents::empty(slice);
        while log.position() < slice.last {
            let is_short = || Unavailable(format!("the input log ends before {}", slice.last));
            let commit = log.next().await?.ok_or_else(is_short)?;
            let records = parse_lines(&commit.body, Record::parse);
            for (position, record) in (commit.start + 1..).zip(records) {
                contents.add(&record?, position);
            }
            tokio::task::yield_now().await;
        }
        let pages = into_pages(contents).await;
        self.store(slice, &pages).await;
        Ok(pages)
    }

    async fn fetch(&self, slice: Slice, number: usize) -> Result<Option<Vec<u8>>, Unavailable> {
        match self.pages.get(&key(slice, number)).await {
            Ok(page) => Ok(page.map(|(_, bytes)| bytes.into())),
            // The stream itself may be what was lost.
            Err(_) => cache::IDS.create(&self.broker).await.map(|()| None),
        }
    }

    async fn store(&self, slice: Slice, pages: &[Vec<u8>]) {
        let put = async |number: usize| {
            let page = pages[number].clone().into();
            self.pages.put(&key(slice, number), page, None).await
        };
        let stored = stream::iter(0..pages.len())
            .map(put)
            .buffered(PAGES_AT_ONCE)
            .try_all(async |_| true);
        if let Err(cause) = stored.await {
            let partition = self.partition;
            tracing::warn!("cannot store the index of ids of partition {partition}: {cause}");
        }
    }
}

/// Sorting a slice would hold up the requests that share this thread.
async fn into_pages(contents: Contents) -> Vec<Vec<u8>> {
    let sorting = tokio::task::spawn_blocking(|| contents.into_pages());
    match sorting.await {
        Ok(pages) => pages,
        // The gateway is stopping, and this task with it.
        Err(_) => std::future::pending().await,
    }
}

/// A position is of one kind of event, so it names the slice that starts there.
fn key(slice: Slice, number: usize) -> String {
    format!("{}.{number}", slice.first)
}
