//! The one service loop: read inputs, decide, append behind the fence.
//!
//! The output log is the only checkpoint. Any number of instances may run: each decides the same events, one
//! wins each slot, and the others see their own work in the winner's commit and go on from there.

use std::collections::VecDeque;

use bytes::Bytes;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot, watch};
use tollgate_engine::Decider;
use tollgate_events::derived::Logged;

use crate::{
    Broker, Cursor, Halt, INPUT_LOG, LogError, Partition, Progress, Store,
    error::Outage,
    join::{EVERYTHING, Recorded},
    log::{Appended, COMMIT_BYTES, Commit, Cursors, Log, parse_lines},
    replay::{Sources, Stretch, cursor_in},
    results::Announcer,
};

/// State reads that may wait at once. Past this they are dropped, and their senders time out.
pub(crate) const MOST_QUERIES: usize = 1024;

/// A state read.
pub struct Query {
    /// The answer must reflect the inputs up to here.
    pub position: u64,
    pub body: String,
    pub reply: oneshot::Sender<Result<Value, String>>,
}

/// Runs `D` for one partition until a log cannot be trusted.
pub async fn serve<D: Decider>(broker: Broker, partition: Partition) -> Result<(), LogError> {
    let name = D::SERVICE.as_str();
    let (sources, output) =
        (Sources::open::<D>(&broker, partition).await?, broker.stream(partition, name).await?);
    let progress = broker.report_progress(partition, name).await?;
    let queries = broker.take_queries(partition, name).await?;
    let live = Some(Announcer::start(&broker, D::SERVICE).await?);
    Err(Service::<D, _> { live, ..Service::new(sources, output, progress) }.run(queries).await.into())
}

pub struct Service<D, S> {
    state: D,
    sources: Sources<S>,
    output: Log<S>,
    /// Decided and folded into `state`, but not yet known to be stored.
    pending: VecDeque<Decided>,
    /// Whether nobody else is known to have written since this instance last looked.
    in_step: bool,
    progress: watch::Sender<Progress>,
    live: Option<Announcer>,
}

/// The events for one stretch of input.
struct Decided {
    /// In the input log.
    through: Cursor,
    cursors: Cursors,
    inputs: Vec<Commit>,
    lines: Vec<u8>,
}

impl<D: Decider, S: Store> Service<D, S> {
    pub fn new(sources: Sources<S>, output: S, progress: watch::Sender<Progress>) -> Self {
        let output = Log::new(output);
        Self {
            state: D::default(),
            sources,
            output,
            pending: VecDeque::new(),
            in_step: false,
            progress,
            live: None,
        }
    }

    pub async fn run(mut self, mut queries: mpsc::Receiver<Query>) -> Halt {
        let (mut outage, mut waiting) = (Outage::default(), Vec::new());
        loop {
            let step = self.step().await;
            let problem = step.as_ref().err().map(ToString::to_string);
            self.progress.send_modify(|progress| progress.problem = problem);
            let idle = match outage.ride_out(step).await {
                Ok(worked) => worked == Some(false),
                Err(halt) => return halt,
            };
            while waiting.len() < MOST_QUERIES
                && let Ok(query) = queries.try_recv()
            {
                waiting.push(query);
            }
            self.answer(&mut waiting);
            if idle {
                tokio::select! {
                    () = self.sources.leader().stirred() => {}
                    Some(query) = queries.recv(), if waiting.len() < MOST_QUERIES => waiting.push(query),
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
        let Some(last) = self.pending.back() else { return Ok(false) };
        let (through, cursors) = (last.through, last.cursors.clone());
        let body = self.pending.iter().map(|decided| decided.lines.as_slice()).collect::<Vec<_>>().concat();
        self.in_step = false;
        let body = Bytes::from(body);
        if self.output.append(body.clone(), cursors).await? == Appended::Stored {
            let inputs = self.pending.drain(..).flat_map(|decided| decided.inputs).collect();
            if let Some(live) = &self.live {
                live.announce(inputs, body);
            }
            self.in_step = true;
            self.progress.send_modify(|progress| progress.position = through.position);
        }
        Ok(true)
    }

    /// Takes all the input that is there, up to a commit's worth. So batches grow only under load.
    async fn decide_what_is_new(&mut self) -> Result<(), LogError> {
        let mut bytes: usize = self.pending.iter().map(|decided| decided.lines.len()).sum();
        while bytes < COMMIT_BYTES {
            let Some(stretch) = self.sources.next().await? else {
                if self.pending.is_empty() && self.sources.leader().refresh().await? {
                    continue;
                }
                break;
            };
            let input_bytes: usize = stretch.inputs.iter().map(|commit| commit.body.len()).sum();
            let lines = self.decide(&stretch, input_bytes)?;
            // A service downstream answers this commit whole, in about twice the bytes of its inputs.
            bytes += lines.len().max(2 * input_bytes);
            self.pending.push_back(Decided {
                through: stretch.input_cursor(),
                cursors: stretch.through,
                inputs: stretch.inputs,
                lines,
            });
        }
        Ok(())
    }

    fn decide(
        &mut self,
        Stretch { inputs, upstream, .. }: &Stretch,
        input_bytes: usize,
    ) -> Result<Vec<u8>, Halt> {
        let mut lines = Vec::with_capacity(input_bytes * 2);
        let verdicts = Recorded::verdicts_for::<D>(upstream)?;
        verdicts.join(inputs, D::reads, |position, input, verdicts| {
            Logged::write(&mut lines, position, &input.event, &self.state.take(input, verdicts)?);
            Ok(())
        })?;
        Ok(lines)
    }

    /// Folds all that the output log holds. This is recovery too: nothing recorded is decided again.
    async fn catch_up(&mut self) -> Result<(), LogError> {
        loop {
            while let Some(commit) = self.output.next().await? {
                let through = cursor_in(&commit, INPUT_LOG)?;
                let Some(unseen) = self.strike_off_pending(&commit.body, through) else {
                    tracing::warn!("another build decided otherwise; folding the log from its start");
                    self.start_over().await?;
                    continue;
                };
                if self.pending.is_empty() {
                    let inputs = self.sources.answered_by(&commit).await?.inputs;
                    let recorded = Recorded::new(D::SERVICE, [unseen], EVERYTHING)?;
                    recorded.join(&inputs, D::reads, |_, input, events| {
                        Ok(self.state.evolve(input, events)?)
                    })?;
                }
                self.progress.send_modify(|progress| progress.position = through.position);
            }
            if !self.output.refresh().await? {
                return Ok(());
            }
        }
    }

    /// Drops the pending work that a stored commit has too, and gives the rest of that commit.
    ///
    /// `None` if they differ, and so `state` holds something that never happened.
    fn strike_off_pending<'a>(&mut self, mut stored: &'a [u8], through: Cursor) -> Option<&'a [u8]> {
        let mut last_struck = None;
        while self.pending.front().is_some_and(|decided| decided.through.seq <= through.seq) {
            let decided = self.pending.pop_front()?;
            stored = stored.strip_prefix(decided.lines.as_slice())?;
            last_struck = Some(decided.through);
        }
        let Some(last_struck) = last_struck else { return self.pending.is_empty().then_some(stored) };
        let rest_is_for_later_inputs = match parse_lines(stored, Logged::parse).next() {
            Some(first) => first.is_ok_and(|first| first.input > last_struck.position),
            None => true,
        };
        let same_inputs =
            last_struck == through || (last_struck.seq < through.seq && self.pending.is_empty());
        (same_inputs && rest_is_for_later_inputs && (last_struck != through || stored.is_empty()))
            .then_some(stored)
    }

    async fn start_over(&mut self) -> Result<(), LogError> {
        self.state = D::default();
        self.pending.clear();
        self.sources.seek(&Cursors::new()).await?;
        self.output.seek(Cursor::default()).await
    }

    /// Answers only from state that is stored: what is pending may never be.
    fn answer(&self, waiting: &mut Vec<Query>) {
        waiting.retain(|query| !query.reply.is_closed());
        if self.pending.is_empty() {
            for query in waiting.extract_if(.., |query| query.position <= self.sources.input.position()) {
                let asked =
                    serde_json::from_str(&query.body).map_err(|error| format!("no such query: {error}"));
                // The asker may have given up meanwhile.
                let _ = query.reply.send(asked.and_then(|asked| self.state.answer(&asked)));
            }
        }
    }
}
