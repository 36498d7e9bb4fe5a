//! One service's part of a feed.

use std::sync::Arc;

use tollgate_host::results::{Page, RawDerived, ResultLog, ResultReader};
use tollgate_log::LogError;

use super::bookmark::Spot;
use crate::problem::{Problem, ProblemReason};

pub(super) struct Lane {
    reader: ResultReader,
    page: Option<Arc<Page>>,
    spot: Spot,
}

impl Lane {
    /// With no `spot`, it starts where the log now ends.
    pub(super) async fn open(
        result_log: Arc<ResultLog>,
        spot: Option<&Spot>,
    ) -> Result<Self, Problem> {
        let Some(spot) = spot else {
            let end = result_log.end().await?;
            return Ok(Self {
                reader: result_log.walk(end),
                page: None,
                spot: Spot::new(end.own, 0),
            });
        };
        let rewritten = || {
            ProblemReason::LogRewritten.because(
                "that event id is not from this world's logs as they now are; read the state, and start anew",
            )
        };
        let end = result_log
            .mark_at(spot.seq)
            .await?
            .filter(|mark| spot.is_in(mark.own))
            .ok_or_else(rewritten)?;
        if spot.left == 0 {
            return Ok(Self {
                reader: result_log.walk(end),
                page: None,
                spot: spot.clone(),
            });
        }
        let mut reader = result_log.walk(result_log.mark_up_to(spot.seq.saturating_sub(1)).await?);
        let page = loop {
            match reader.next().await? {
                Some(page) => break page,
                // The commit is stored, and the result log is about to read it.
                None if spot.seq > 0 => reader.changed().await,
                None => return Err(rewritten()),
            }
        };
        if !spot.is_in(page.to.own) || spot.left > page.entries.len() {
            return Err(rewritten());
        }
        Ok(Self {
            reader,
            page: Some(page),
            spot: spot.clone(),
        })
    }

    pub(super) fn spot(&self) -> Spot {
        self.spot.clone()
    }

    /// The next entry of the commit in hand.
    pub(super) fn peek(&self) -> Option<&RawDerived> {
        let entries = &self.page.as_ref()?.entries;
        entries.get(entries.len() - self.spot.left)
    }

    /// The least input position that this lane can still have anything for.
    pub(super) fn next_input(&self) -> u64 {
        self.peek()
            .map_or(self.reader.at().input.position + 1, |entry| entry.input)
    }

    /// Moves past what [`Self::peek`] gave.
    pub(super) fn step(&mut self) {
        self.spot.left -= 1;
    }

    /// Takes up the next commit, and says whether there was one.
    pub(super) async fn turn_page(&mut self) -> Result<bool, LogError> {
        self.page = self.reader.next().await?;
        if let Some(page) = &self.page {
            self.spot = Spot::new(page.to.own, page.entries.len());
        }
        Ok(self.page.is_some())
    }

    pub(super) async fn changed(&mut self) {
        self.reader.changed().await;
    }
}
