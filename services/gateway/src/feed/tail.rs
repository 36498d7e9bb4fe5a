//! Follows one service's log for a feed, an entry at a time.

use std::sync::Arc;

use tollgate_host::results::{Page, ResultLog, ResultReader};
use tollgate_log::LogError;

use super::{filter::Filter, id::LogPosition};
use crate::problem::{Problem, ProblemReason};

pub(super) struct LogTail {
    /// Before the commit that `position` is in, while that has entries left.
    reader: ResultReader,
    position: LogPosition,
    /// That commit, during a batch.
    page: Option<Page>,
    /// The least input position that this tail can still have anything for.
    next_input: u64,
}

pub(super) enum Step {
    Event(Arc<str>),
    /// An entry that the filter leaves out.
    Skipped,
    Page,
    End,
}

impl LogTail {
    /// With no `position`, it starts where the log now ends.
    pub(super) async fn open(
        result_log: Arc<ResultLog>,
        position: Option<&LogPosition>,
    ) -> Result<Self, Problem> {
        let Some(position) = position else {
            let end = result_log.end().await?;
            return Ok(Self::at(result_log.walk(end), LogPosition::new(end.own, 0)));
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
            return Ok(Self::at(result_log.walk(end), position.clone()));
        }
        let mut reader = result_log.walk(
            result_log
                .mark_up_to(position.seq.saturating_sub(1))
                .await?,
        );
        let page = loop {
            match reader.peek().await? {
                Some(page) => break page,
                // The commit is stored, and the result log is about to read it.
                None if position.seq > 0 => reader.changed().await,
                None => return Err(rewritten()),
            }
        };
        if !position.is_in(page.to().own) || position.left > page.entry_count() {
            return Err(rewritten());
        }
        Ok(Self {
            next_input: page.input_of(page.entry_count() - position.left),
            ..Self::at(reader, position.clone())
        })
    }

    fn at(reader: ResultReader, position: LogPosition) -> Self {
        Self {
            next_input: reader.at().input.position + 1,
            reader,
            position,
            page: None,
        }
    }

    pub(super) fn position(&self) -> LogPosition {
        self.position.clone()
    }

    pub(super) fn next_input(&self) -> u64 {
        self.next_input
    }

    /// Whether the next step needs nothing from the broker.
    pub(super) fn has_at_hand(&self) -> bool {
        match &self.page {
            Some(page) => page.has_at_hand(page.entry_count() - self.position.left),
            None => self.reader.has_at_hand(),
        }
    }

    /// Takes up a page, or moves past one entry.
    pub(super) async fn step(&mut self, filter: &Filter) -> Result<Step, LogError> {
        let Some(page) = self.page.take() else {
            let Some(page) = self.reader.peek().await? else {
                return Ok(Step::End);
            };
            if self.position.left == 0 {
                self.position = LogPosition::new(page.to().own, page.entry_count());
            }
            self.settle(page, filter);
            return Ok(Step::Page);
        };
        let entry = page.entry(page.entry_count() - self.position.left).await?;
        let json = filter
            .passes(&entry)
            .then(|| entry.shared_json())
            .transpose()?;
        self.position.left -= 1;
        self.settle(page, filter);
        Ok(json.map_or(Step::Skipped, Step::Event))
    }

    /// Passes over other worlds' entries without reading them, and over the page once it has no more.
    fn settle(&mut self, page: Page, filter: &Filter) {
        let count = page.entry_count();
        let next = page.next_in_world(count - self.position.left, &filter.world);
        self.position.left = count - next;
        if next == count {
            self.reader.pass(&page);
            self.next_input = page.to().input.position + 1;
        } else {
            self.next_input = page.input_of(next);
            self.page = Some(page);
        }
    }

    /// Lets go of the page, so that a feed that waits holds none of the budget.
    pub(super) fn release(&mut self) {
        self.page = None;
    }

    pub(super) async fn changed(&mut self) {
        self.reader.changed().await;
    }
}
