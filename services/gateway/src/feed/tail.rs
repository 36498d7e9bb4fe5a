//! Follows one service's log for a feed, an entry at a time.

use std::sync::Arc;

use tollgate_host::results::{Page, RawDerived, ResultLog, ResultReader};
use tollgate_log::LogError;

use super::id::LogPosition;
use crate::problem::{Problem, ProblemReason};

pub(super) struct LogTail {
    reader: ResultReader,
    page: Option<Arc<Page>>,
    position: LogPosition,
}

impl LogTail {
    /// With no `position`, it starts where the log now ends.
    pub(super) async fn open(
        result_log: Arc<ResultLog>,
        position: Option<&LogPosition>,
    ) -> Result<Self, Problem> {
        let Some(position) = position else {
            let end = result_log.end().await?;
            return Ok(Self {
                reader: result_log.walk(end),
                page: None,
                position: LogPosition::new(end.own, 0),
            });
        };
        let rewritten = || {
            ProblemReason::LogRewritten.because(
                "that event id is not from this world's logs as they now are; read the state, and start anew",
            )
        };
        let end = result_log
            .mark_at(position.seq)
            .await?
            .filter(|mark| position.is_in(mark.own))
            .ok_or_else(rewritten)?;
        if position.left == 0 {
            return Ok(Self {
                reader: result_log.walk(end),
                page: None,
                position: position.clone(),
            });
        }
        let mut reader = result_log.walk(
            result_log
                .mark_up_to(position.seq.saturating_sub(1))
                .await?,
        );
        let page = loop {
            match reader.next().await? {
                Some(page) => break page,
                // The commit is stored, and the result log is about to read it.
                None if position.seq > 0 => reader.changed().await,
                None => return Err(rewritten()),
            }
        };
        if !position.is_in(page.to.own) || position.left > page.entries.len() {
            return Err(rewritten());
        }
        Ok(Self {
            reader,
            page: Some(page),
            position: position.clone(),
        })
    }

    pub(super) fn position(&self) -> LogPosition {
        self.position.clone()
    }

    /// The next entry of the current commit.
    pub(super) fn peek(&self) -> Option<&RawDerived> {
        let entries = &self.page.as_ref()?.entries;
        entries.get(entries.len() - self.position.left)
    }

    /// The least input position that this tail can still have anything for.
    pub(super) fn next_input(&self) -> u64 {
        self.peek()
            .map_or(self.reader.at().input.position + 1, |entry| entry.input)
    }

    /// Moves past what [`Self::peek`] gave.
    pub(super) fn advance(&mut self) {
        self.position.left -= 1;
    }

    /// Moves to the next commit, and says whether there was one.
    pub(super) async fn next_page(&mut self) -> Result<bool, LogError> {
        self.page = self.reader.next().await?;
        if let Some(page) = &self.page {
            self.position = LogPosition::new(page.to.own, page.entries.len());
        }
        Ok(self.page.is_some())
    }

    pub(super) async fn changed(&mut self) {
        self.reader.changed().await;
    }
}
