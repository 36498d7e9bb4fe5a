//! Reads a service's results from any place in its log.
//!
//! While anyone is reading, one task follows the log's end and keeps its last few commits for all of them. A
//! reader who is further back fetches from the log at their own pace, so nothing is ever buffered for them.

use std::{
    collections::VecDeque,
    ops::RangeInclusive,
    sync::{Arc, Weak},
    time::Duration,
};

use tokio::{
    sync::{Mutex, watch},
    task::JoinSet,
};
use tollgate_events::{Map, Service};
use tollgate_log::{
    Broker, Commit, Cursor, Frame, Halt, INPUT_LOG, Log, LogError, Outage, Partition, Store,
    Stream, Unavailable,
};

use super::{RawDerived, entries};
use crate::replay::cursor_in;

const RECENT_PAGES: usize = 256;
const RECENT_BYTES: usize = 8 * 1024 * 1024;
/// About what a reader who is behind holds beyond the commit in hand.
const READ_AHEAD_BYTES: usize = 256 * 1024;
/// So that a sender who waits for one event after another finds the result log warm.
const LINGER: Duration = Duration::from_secs(10);

/// A place between two commits of a service's log.
#[derive(Debug, Clone, Copy, Default)]
pub struct Mark {
    pub own: Cursor,
    /// How far the inputs are answered.
    pub input: Cursor,
}

/// One commit.
pub struct Page {
    pub from: Mark,
    pub to: Mark,
    pub entries: Vec<RawDerived>,
    bytes: usize,
}

/// The result logs that are in use.
pub struct ResultLogs {
    broker: Broker,
    open: Mutex<Map<(Partition, Service), Weak<ResultLog>>>,
}

pub struct ResultLog {
    source: Source,
    log: Stream,
    recent: watch::Receiver<Recent>,
    /// Dropping the set ends the task.
    _follower: JoinSet<()>,
}

/// One reader's way along a result log.
pub struct ResultReader {
    result_log: Arc<ResultLog>,
    at: Mark,
    recent: watch::Receiver<Recent>,
    /// While it is behind what is recent.
    reader: Option<PageFetcher>,
}

#[derive(Clone)]
struct Source {
    broker: Broker,
    partition: Partition,
    service: Service,
}

struct Recent {
    pages: VecDeque<Arc<Page>>,
    end: Mark,
    halt: Option<Halt>,
}

struct PageFetcher {
    service: Service,
    input: Log<Stream>,
    own: Log<Stream>,
    at: Mark,
}

impl Page {
    /// The entries for the inputs at these positions.
    pub fn caused_by(&self, inputs: RangeInclusive<u64>) -> &[RawDerived] {
        let start = self
            .entries
            .partition_point(|entry| entry.input < *inputs.start());
        let end = self
            .entries
            .partition_point(|entry| entry.input <= *inputs.end());
        &self.entries[start..end]
    }
}

impl ResultLogs {
    pub fn new(broker: Broker) -> Self {
        Self {
            broker,
            open: Mutex::default(),
        }
    }

    pub async fn of(
        &self,
        partition: Partition,
        service: Service,
    ) -> Result<Arc<ResultLog>, LogError> {
        let mut open = self.open.lock().await;
        if let Some(result_log) = open.get(&(partition, service)).and_then(Weak::upgrade) {
            return Ok(result_log);
        }
        let result_log = Arc::new(
            ResultLog::open(Source {
                broker: self.broker.clone(),
                partition,
                service,
            })
            .await?,
        );
        open.insert((partition, service), Arc::downgrade(&result_log));
        let kept = result_log.clone();
        tokio::spawn(async move {
            tokio::time::sleep(LINGER).await;
            while Arc::strong_count(&kept) > 1 {
                tokio::time::sleep(LINGER).await;
            }
        });
        Ok(result_log)
    }
}

impl ResultLog {
    async fn open(source: Source) -> Result<Self, LogError> {
        let log = source
            .broker
            .stream(source.partition, source.service.as_str())
            .await?;
        let end = mark_up_to(&log, log.last_seq().await?).await?;
        let mut reader = PageFetcher::open(&source, end).await?;
        let (sender, recent) = watch::channel(Recent {
            pages: VecDeque::new(),
            end,
            halt: None,
        });
        let mut follower = JoinSet::new();
        follower.spawn(async move {
            let mut outage = Outage::default();
            loop {
                match outage.retry_after_pause(reader.follow().await).await {
                    Ok(Some(Some(page))) => sender.send_modify(|recent| recent.add(page)),
                    Ok(Some(None)) => reader.own.changed().await,
                    Ok(None) => {}
                    Err(halt) => return sender.send_modify(|recent| recent.halt = Some(halt)),
                }
            }
        });
        Ok(Self {
            source,
            log,
            recent,
            _follower: follower,
        })
    }

    /// Where the log ends now.
    pub async fn end(&self) -> Result<Mark, LogError> {
        self.mark_up_to(self.log.last_seq().await?).await
    }

    /// The mark just after message `seq`, if a commit ends there.
    pub async fn mark_at(&self, seq: u64) -> Result<Option<Mark>, LogError> {
        if seq > self.log.last_seq().await? {
            return Ok(None);
        }
        Ok(Some(self.mark_up_to(seq).await?).filter(|mark| mark.own.seq == seq))
    }

    /// The last mark known from which the results of the input at `position` are still to come.
    pub async fn mark_before(&self, position: u64) -> Result<Mark, LogError> {
        let mut too_far = {
            let recent = self.recent.borrow();
            match recent
                .marks()
                .rev()
                .find(|mark| mark.input.position < position)
            {
                Some(mark) => return Ok(mark),
                None => recent.marks().next().unwrap_or_default().own.seq,
            }
        };
        // Most are near the end, so the strides start short. Once one falls short they halve the rest.
        let mut found = Mark::default();
        let mut short = 0;
        let mut stride = 1;
        while too_far > short + 1 {
            let seq = too_far.saturating_sub(stride).max(short.midpoint(too_far));
            let mark = mark_up_to(&self.log, seq).await?;
            if mark.input.position < position {
                found = mark;
                short = seq;
            } else {
                too_far = seq;
                stride = stride.saturating_mul(4);
            }
        }
        Ok(found)
    }

    pub fn walk(self: &Arc<Self>, from: Mark) -> ResultReader {
        ResultReader {
            result_log: self.clone(),
            at: from,
            recent: self.recent.clone(),
            reader: None,
        }
    }

    /// The mark after the last commit that ends at or before message `seq`, which is stored.
    pub async fn mark_up_to(&self, seq: u64) -> Result<Mark, LogError> {
        let known = self
            .recent
            .borrow()
            .marks()
            .find(|mark| mark.own.seq == seq);
        match known {
            Some(mark) => Ok(mark),
            None => mark_up_to(&self.log, seq).await,
        }
    }
}

impl ResultReader {
    pub fn at(&self) -> Mark {
        self.at
    }

    /// The next commit, if it is stored yet.
    pub async fn next(&mut self) -> Result<Option<Arc<Page>>, LogError> {
        let shared = {
            let recent = self.recent.borrow_and_update();
            if self.at.own.seq >= recent.end.own.seq {
                self.reader = None;
                return recent
                    .halt
                    .clone()
                    .map_or(Ok(None), |halt| Err(halt.into()));
            }
            let found = recent
                .pages
                .binary_search_by_key(&self.at.own.seq, |page| page.from.own.seq);
            found.ok().map(|index| recent.pages[index].clone())
        };
        let page = match (shared, self.reader.take()) {
            (Some(page), _) => Some(page),
            (None, reader) => {
                let mut reader = match reader {
                    Some(reader) => reader,
                    None => PageFetcher::open(&self.result_log.source, self.at).await?,
                };
                let page = reader.next().await?;
                self.reader = Some(reader);
                page.map(Arc::new)
            }
        };
        self.at = page.as_ref().map_or(self.at, |page| page.to);
        Ok(page)
    }

    /// Returns when there may be more than [`Self::next`] last found. Safe to cancel.
    pub async fn changed(&mut self) {
        // It fails only after a halt, which `next` reports.
        let _ = self.recent.changed().await;
    }
}

impl Recent {
    fn marks(&self) -> impl DoubleEndedIterator<Item = Mark> {
        self.pages.iter().map(|page| page.from).chain([self.end])
    }

    fn add(&mut self, page: Page) {
        self.end = page.to;
        self.pages.push_back(Arc::new(page));
        let mut bytes: usize = self.pages.iter().map(|page| page.bytes).sum();
        while self.pages.len() > RECENT_PAGES || (bytes > RECENT_BYTES && self.pages.len() > 1) {
            bytes -= self.pages.pop_front().map_or(0, |page| page.bytes);
        }
    }
}

impl PageFetcher {
    async fn open(
        Source {
            broker,
            partition,
            service,
        }: &Source,
        at: Mark,
    ) -> Result<Self, Unavailable> {
        let mut input = Log::new(broker.stream(*partition, INPUT_LOG).await?);
        let mut own = Log::new(broker.stream(*partition, service.as_str()).await?);
        input.jump(at.input);
        own.jump(at.own);
        own.limit_read_ahead(1);
        Ok(Self {
            service: *service,
            input,
            own,
            at,
        })
    }

    async fn next(&mut self) -> Result<Option<Page>, LogError> {
        loop {
            match self.own.next().await? {
                Some(commit) => return self.page_of(commit).await.map(Some),
                None if self.own.refresh().await? => {}
                None => return Ok(None),
            }
        }
    }

    /// As [`Self::next`], for a reader who will look again.
    async fn follow(&mut self) -> Result<Option<Page>, LogError> {
        if self.own.poll_tip().await? {
            self.next().await
        } else {
            Ok(None)
        }
    }

    async fn page_of(&mut self, commit: Commit) -> Result<Page, LogError> {
        self.own
            .limit_read_ahead((READ_AHEAD_BYTES / commit.body.len().max(1)) as u64);
        let to = Mark {
            own: commit.cursor,
            input: cursor_in(&commit, INPUT_LOG)?,
        };
        if commit.body.is_empty() && self.service != Service::Progression {
            self.input.jump(to.input);
        }
        let inputs = self.input.read_through(to.input).await?;
        let bytes = inputs
            .iter()
            .chain([&commit])
            .map(|commit| commit.body.len())
            .sum();
        let entries = entries(self.service, &inputs, &commit.body)?;
        Ok(Page {
            from: std::mem::replace(&mut self.at, to),
            to,
            entries,
            bytes,
        })
    }
}

/// The mark after the last commit that ends at or before message `seq`.
async fn mark_up_to(log: &Stream, seq: u64) -> Result<Mark, LogError> {
    for seq in (1..=seq).rev() {
        let message = log.fetch(seq).await?;
        let message = message
            .ok_or_else(|| Unavailable(format!("message {seq} of {} is not there", log.name())))?;
        let frame = Frame::open(&message)
            .map_err(|fault| Halt(format!("message {seq} of {} {fault}", log.name())))?;
        if let Some(Frame { hash, header, .. }) = frame.filter(|frame| frame.header.last) {
            let input = header.cursors.get(INPUT_LOG).copied().unwrap_or_default();
            return Ok(Mark {
                own: Cursor {
                    seq,
                    hash,
                    position: header.position,
                    inside: false,
                },
                input,
            });
        }
    }
    Ok(Mark::default())
}
