//! Reads a service's commits with the inputs that they answer, and makes pages of them.

use std::sync::Arc;

use tollgate_events::Service;
use tollgate_log::{Broker, Commit, INPUT_LOG, Log, LogError, Partition, Stream, Unavailable};

use super::page::{Mark, PageCache, SharedPage};
use crate::replay::cursor_in;

/// A reader who is behind will want the next commits too, so this much is read at once.
const READ_AHEAD_BYTES: usize = 256 * 1024;
const READ_AHEAD_PAGES: usize = 16;

#[derive(Clone)]
pub(super) struct Source {
    pub broker: Broker,
    pub partition: Partition,
    pub service: Service,
    pub pages: Arc<PageCache>,
}

pub(super) struct PageFetcher {
    source: Source,
    input: Log<Stream>,
    own: Log<Stream>,
    at: Mark,
}

impl Source {
    pub(super) async fn stream(&self, log: &str) -> Result<Stream, Unavailable> {
        self.broker.stream(self.partition, log).await
    }
}

impl PageFetcher {
    pub(super) async fn open(source: &Source, at: Mark) -> Result<Self, Unavailable> {
        let mut fetcher = Self {
            source: source.clone(),
            input: Log::new(source.stream(INPUT_LOG).await?),
            own: Log::new(source.stream(source.service.as_str()).await?),
            at,
        };
        fetcher.jump(at);
        Ok(fetcher)
    }

    /// The page after `from`, which is stored.
    pub(super) async fn load(&mut self, from: Mark) -> Result<Arc<SharedPage>, LogError> {
        if from.own != self.at.own {
            self.jump(from);
        }
        let service = self.source.service;
        let missing = || Unavailable(format!("the {service} log is not all there"));
        let (wanted, mut bytes) = self.next().await?.ok_or_else(missing)?;
        for _ in 1..READ_AHEAD_PAGES {
            let is_cached = self.source.pages.find(self.at).is_some();
            if bytes >= READ_AHEAD_BYTES || is_cached || !self.own.has_more() {
                break;
            }
            bytes += self.next().await?.map_or(0, |(_, bytes)| bytes);
        }
        Ok(wanted)
    }

    /// Caches the next commit and gives its end, for a reader who will look again if there is none.
    pub(super) async fn follow(&mut self) -> Result<Option<Mark>, LogError> {
        if !self.own.poll_tip().await? {
            return Ok(None);
        }
        Ok(self.next().await?.map(|(page, _)| page.to))
    }

    pub(super) async fn changed(&mut self) {
        self.own.changed().await;
    }

    fn jump(&mut self, to: Mark) {
        self.at = to;
        self.input.jump(to.input);
        self.own.jump(to.own);
        self.own.limit_read_ahead(1);
    }

    /// With how many bytes were read for it.
    async fn next(&mut self) -> Result<Option<(Arc<SharedPage>, usize)>, LogError> {
        loop {
            match self.own.next().await? {
                Some(commit) => return self.page_of(commit).await.map(Some),
                None if self.own.refresh().await? => {}
                None => return Ok(None),
            }
        }
    }

    async fn page_of(&mut self, commit: Commit) -> Result<(Arc<SharedPage>, usize), LogError> {
        let Source { service, pages, .. } = &self.source;
        self.own
            .limit_read_ahead((READ_AHEAD_BYTES / commit.body.len().max(1)) as u64);
        let to = Mark {
            own: commit.cursor,
            input: cursor_in(&commit, INPUT_LOG)?,
        };
        let inputs = if commit.body.is_empty() && *service != Service::Progression {
            self.input.jump(to.input);
            Vec::new()
        } else {
            self.input.read_through(to.input).await?
        };
        let from = std::mem::replace(&mut self.at, to);
        let page = pages.add(*service, from, to, &inputs, &commit.body)?;
        let read = inputs.iter().chain([&commit]);
        Ok((page, read.map(|commit| commit.body.len()).sum()))
    }
}
