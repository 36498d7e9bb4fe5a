//! The one service loop: read inputs, decide, append behind the fence.
//!
//! The output log is the checkpoint, and a snapshot only saves reading it. Any number of instances may run: each decides the same events, one
//! wins each slot, and the others see their own work in the winner's commit and go on from there.

use std::{collections::VecDeque, time::Instant};

use bytes::Bytes;
use tokio::sync::{mpsc, watch};
use tollgate_decider::Decider;
use tollgate_events::derived::{DerivedBody, StoredDerived};
use tollgate_log::{
    Appended, Broker, COMMIT_BYTES, Commit, Cursor, Cursors, Halt, INPUT_LOG, LogError, Outage,
    Partition, Store, parse_lines,
};

use crate::{
    cache::CacheStore,
    health::Progress,
    join::{EVERYTHING, Recorded, halt},
    metrics::count_refusal,
    replay::{InputSpan, Replay, cursor_in},
    requests::{self, MAX_QUERIES, Query},
    results::LiveQueue,
    snapshot::{self, Snapshots},
};

/// Runs `D` for one partition until a log cannot be trusted.
pub async fn serve<D: Decider>(broker: Broker, partition: Partition) -> Result<(), LogError> {
    let name = D::SERVICE.as_str();
    let logs = Replay::open::<D>(&broker, partition).await?;
    let snapshots = snapshot::open(&broker, partition, name).await?;
    let progress = requests::report_progress(&broker, partition, name).await?;
    let queries = requests::take_queries(&broker, partition, name).await?;
    let live = Some(LiveQueue::start(&broker, D::SERVICE).await?);
    Err(ServiceLoop::<D, _, _> {
        live,
        ..ServiceLoop::new(logs, snapshots, progress)
    }
    .run(queries)
    .await
    .into())
}

pub struct ServiceLoop<D, S, H> {
    state: D,
    logs: Replay<S>,
    snapshots: Snapshots<H>,
    /// Where the last stored commit ends, in every log. `None` until the state is loaded.
    stored: Option<Cursors>,
    /// Decided and folded into `state`, but not yet known to be stored.
    pending: VecDeque<Decided>,
    /// Whether nobody else is known to have written since this instance last looked.
    in_step: bool,
    progress: watch::Sender<Progress>,
    live: Option<LiveQueue>,
}

/// The events for one span of input.
struct Decided {
    /// In the input log.
    through: Cursor,
    cursors: Cursors,
    inputs: Vec<Commit>,
    lines: Bytes,
}

impl<D: Decider, S: Store, H: CacheStore> ServiceLoop<D, S, H> {
    pub fn new(
        logs: Replay<S>,
        snapshots: Snapshots<H>,
        progress: watch::Sender<Progress>,
    ) -> Self {
        Self {
            state: Default::default(),
            logs,
            snapshots,
            stored: Default::default(),
            pending: Default::default(),
            in_step: Default::default(),
            progress,
            live: Default::default(),
        }
    }

    pub async fn run(mut self, mut queries: mpsc::Receiver<Query>) -> Halt {
        let mut outage = Outage::default();
        let mut waiting = Vec::new();
        let mut had_no_events = false;
        let mut events_so_far = 0;
        loop {
            let step = self.step().await;
            let problem = step.as_ref().err().map(ToString::to_string);
            self.progress
                .send_modify(|progress| progress.problem = problem);
            let idle = match outage.retry_after_pause(step).await {
                Ok(worked) => worked == Some(false),
                Err(halt) => return halt,
            };
            while waiting.len() < MAX_QUERIES
                && let Ok(query) = queries.try_recv()
            {
                waiting.push(query);
            }
            // Only from state that is stored: what is pending may never be.
            if let Some(stored) = self.stored.as_ref().filter(|_| self.pending.is_empty()) {
                self.answer(&mut waiting);
                self.snapshots.offer(stored, &self.state);
            }
            waiting.retain(|query| !query.reply.is_closed());
            let events = self.logs.output.position();
            if !idle {
                had_no_events = std::mem::replace(&mut events_so_far, events) == events;
            } else if let Some(delay) = D::IDLE_DELAY.filter(|_| std::mem::take(&mut had_no_events))
            {
                tokio::time::sleep(delay).await;
            } else {
                tokio::select! {
                    () = self.logs.sources.leader().changed() => {}
                    Some(query) = queries.recv(), if waiting.len() < MAX_QUERIES => waiting.push(query),
                }
            }
        }
    }

    /// Says whether there was anything to do.
    async fn step(&mut self) -> Result<bool, LogError> {
        if !self.in_step {
            self.catch_up().await?;
            self.in_step = true;
        }
        self.decide_what_is_new().await?;
        let Some(last) = self.pending.back() else {
            return Ok(false);
        };
        let cursors = last.cursors.clone();
        let body = match self.pending.make_contiguous() {
            [only] => only.lines.clone(),
            several => Vec::from_iter(several.iter().map(|decided| &decided.lines[..]))
                .concat()
                .into(),
        };
        self.in_step = false;
        let started = Instant::now();
        let before = self.logs.output.position();
        if self
            .logs
            .output
            .append(body.clone(), cursors.clone())
            .await?
            == Appended::Stored
        {
            let inputs = self
                .pending
                .drain(..)
                .flat_map(|decided| decided.inputs)
                .collect();
            if self.logs.output.was_acknowledged() {
                self.snapshots
                    .owner()
                    .count_commit(self.logs.output.position() - before, started.elapsed());
                if let Some(live) = &self.live {
                    live.announce(inputs, body);
                }
            }
            self.in_step = true;
            self.note_stored(cursors);
        }
        Ok(true)
    }

    /// Takes all the input that is there, up to a commit's worth. So batches grow only under load.
    async fn decide_what_is_new(&mut self) -> Result<(), LogError> {
        let mut bytes: usize = self.pending.iter().map(|decided| decided.lines.len()).sum();
        while bytes < COMMIT_BYTES {
            let Some(span) = self.logs.sources.next().await? else {
                if self.pending.is_empty() && self.logs.sources.leader().poll_tip().await? {
                    continue;
                }
                break;
            };
            let input_bytes: usize = span.inputs.iter().map(|commit| commit.body.len()).sum();
            let lines = self.decide(&span, input_bytes)?;
            // A service downstream answers this commit whole, in about twice the bytes of its inputs.
            bytes += lines.len().max(2 * input_bytes);
            self.pending.push_back(Decided {
                through: span.input_cursor(),
                cursors: span.through,
                inputs: span.inputs,
                lines,
            });
        }
        Ok(())
    }

    fn decide(
        &mut self,
        InputSpan {
            inputs, upstream, ..
        }: &InputSpan,
        input_bytes: usize,
    ) -> Result<Bytes, Halt> {
        let mut lines = Vec::with_capacity(input_bytes * 2);
        let from_upstream = Recorded::upstream_of::<D>(upstream)?;
        from_upstream.join_into(
            &mut self.state,
            inputs,
            |state, position, input, from_upstream| {
                let events = state.take(input, from_upstream).map_err(halt)?;
                StoredDerived::write(&mut lines, position, &input.event, &events);
                events.iter().for_each(|event| match &event.body {
                    DerivedBody::RequestRefused(refusal) => {
                        count_refusal(D::SERVICE.as_str(), refusal.reason.as_str())
                    }
                    DerivedBody::PayoutSkipped(skip) => {
                        count_refusal(D::SERVICE.as_str(), skip.reason.as_str())
                    }
                    _ => {}
                });
                Ok(())
            },
        )?;
        Ok(lines.into())
    }

    /// Folds all that the output log holds. This is recovery too: nothing recorded is decided again.
    async fn catch_up(&mut self) -> Result<(), LogError> {
        if self.stored.is_none() {
            self.load().await?;
        }
        loop {
            while let Some(commit) = self.logs.output.next().await? {
                let through = cursor_in(&commit, INPUT_LOG)?;
                let Some(unseen) = self.strike_off_pending(&commit.body, through) else {
                    tracing::warn!("another build decided otherwise; folding what it recorded");
                    self.load().await?;
                    continue;
                };
                if self.pending.is_empty() {
                    let inputs = self.logs.sources.answered_by(&commit).await?.inputs;
                    let recorded = Recorded::new(D::SERVICE, [unseen], EVERYTHING)?;
                    recorded.join_into(&mut self.state, &inputs, |state, _, input, events| {
                        state.evolve(input, events).map_err(halt)
                    })?;
                }
                self.note_stored(commit.cursors);
            }
            if !self.logs.output.refresh().await? {
                return Ok(());
            }
        }
    }

    /// Drops the pending work that a stored commit has too, and gives the rest of that commit.
    ///
    /// `None` if they differ, and so `state` holds something that never happened.
    fn strike_off_pending<'a>(
        &mut self,
        mut stored: &'a [u8],
        through: Cursor,
    ) -> Option<&'a [u8]> {
        let mut last_struck = None;
        while self
            .pending
            .front()
            .is_some_and(|decided| decided.through.position <= through.position)
        {
            let decided = self.pending.pop_front()?;
            stored = stored.strip_prefix(&decided.lines[..])?;
            last_struck = Some(decided.through);
        }
        let Some(last_struck) = last_struck else {
            return self.pending.is_empty().then_some(stored);
        };
        let rest_is_for_later_inputs = match parse_lines(stored, StoredDerived::parse).next() {
            Some(first) => first.is_ok_and(|first| first.input > last_struck.position),
            None => true,
        };
        let same_inputs = last_struck == through
            || (last_struck.position < through.position && self.pending.is_empty());
        (same_inputs && rest_is_for_later_inputs && (last_struck != through || stored.is_empty()))
            .then_some(stored)
    }

    /// Goes back to the newest snapshot, or to the start of the logs.
    async fn load(&mut self) -> Result<(), LogError> {
        self.state = Default::default();
        self.stored = Default::default();
        self.pending = Default::default();
        let cursors;
        (self.state, cursors) = self.snapshots.load(&mut self.logs).await?;
        self.note_stored(cursors);
        Ok(())
    }

    /// `cursors` are those of the output log's last commit.
    fn note_stored(&mut self, mut cursors: Cursors) {
        let position = cursors.get(INPUT_LOG).map_or(0, |cursor| cursor.position);
        self.progress
            .send_modify(|progress| progress.position = position);
        cursors.insert(D::SERVICE.to_string(), self.logs.output.cursor());
        self.stored = Some(cursors);
    }

    fn answer(&self, waiting: &mut Vec<Query>) {
        assert!(self.pending.is_empty(), "a read sees only what is stored");
        for query in waiting.extract_if(.., |query| {
            query.position <= self.logs.sources.input.position()
        }) {
            let asked = serde_json::from_str(&query.body)
                .map_err(|error| format!("no such query: {error}"));
            // The asker may have given up meanwhile.
            let _ = query
                .reply
                .send(asked.and_then(|asked| self.state.answer(&asked)));
        }
    }
}
