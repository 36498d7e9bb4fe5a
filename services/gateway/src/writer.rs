//! A partition's writer: admits what is queued, and appends it as one commit behind the fence.
//!
//! No verdict is given until the state that it rests on is stored and known to be the log's tip. A stored
//! commit proves that; with nothing to store, the broker is asked.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::{mpsc, oneshot, watch};
use tollgate_control::names::Names;
use tollgate_engine::admission::{Admission, Batch, Candidate};
use tollgate_events::{
    Id, Map,
    input::{Input, Record},
};
use tollgate_host::{
    health::{self, Progress},
    snapshot::{self, Bucket, Snapshots},
};
use tollgate_log::{
    Appended, Broker, COMMIT_BYTES, Cursors, INPUT_LOG, Log, LogError, Partition, Stream,
    Unavailable, parse_lines,
};
use tollgate_protocol::{answer::Verdict, key::Key};

/// How often an idle writer looks at the wall clocks, and at what other gateways have written.
const TICK: Duration = Duration::from_millis(500);
const MAX_STRIKES: usize = 2000;
const MAX_JOBS: usize = 1024;
/// Results are a few times the size of their inputs, and should fit one message too.
const INPUT_COMMIT_BYTES: usize = COMMIT_BYTES / 2;

/// One request's events for one partition.
pub(crate) struct WriteJob {
    pub candidates: Vec<Candidate>,
    pub key: Option<Arc<Key>>,
    /// Whether the sender wants to know where each event is in the log.
    pub locates: bool,
    /// For the candidates that are settled. A large job takes several commits.
    pub verdicts: Vec<Located>,
    pub reply: oneshot::Sender<Result<Stored, Unavailable>>,
}

/// With the event's position, where that was asked for and it is stored.
pub(crate) type Located = (Verdict, Option<u64>);

pub(crate) struct Stored {
    pub verdicts: Vec<Located>,
    pub tip: Tip,
}

#[derive(Clone, Copy)]
pub(crate) struct Tip {
    pub position: u64,
    pub worlds: usize,
}

struct Writer {
    log: Log<Stream>,
    admission: Admission,
    names: Names,
    snapshots: Snapshots<Bucket>,
    is_loaded: bool,
    /// Whether the worlds that were open at the start are all on the newest edition. Until then nothing is admitted.
    is_upgraded: bool,
    progress: watch::Sender<Progress>,
}

/// A commit in the making.
struct Draft {
    batch: Batch,
    body: Vec<u8>,
    /// For the unsettled candidates of the jobs, in order, as far as the commit reaches.
    verdicts: Vec<Located>,
    /// What the writer's `is_upgraded` is once this is stored.
    is_upgraded: bool,
}

/// Runs until the log cannot be trusted.
pub(crate) async fn run(
    broker: Broker,
    names: Names,
    partition: Partition,
    mut queue: mpsc::Receiver<WriteJob>,
) -> LogError {
    let mut writer = match Writer::open(&broker, names, partition).await {
        Ok(writer) => writer,
        Err(failure) => return failure.into(),
    };
    let mut jobs = VecDeque::new();
    let mut more_is_due = true;
    loop {
        if jobs.is_empty() && !more_is_due {
            jobs.extend(
                tokio::time::timeout(TICK, queue.recv())
                    .await
                    .ok()
                    .flatten(),
            );
        }
        while jobs.len() < MAX_JOBS
            && let Ok(job) = queue.try_recv()
        {
            jobs.push_back(job);
        }
        let committed = writer.commit(&mut jobs).await;
        let problem = committed.as_ref().err().map(ToString::to_string);
        writer.progress.send_replace(Progress {
            position: writer.log.position(),
            problem,
        });
        more_is_due = match committed {
            Ok(was_full) => {
                writer.snapshots.offer(
                    &Cursors::from([(INPUT_LOG.into(), writer.log.cursor())]),
                    &writer.admission,
                );
                was_full
            }
            Err(LogError::Unavailable(cause)) => {
                // Those behind would each wait as long for the same answer.
                for job in jobs
                    .drain(..)
                    .chain(std::iter::from_fn(|| queue.try_recv().ok()))
                {
                    let _ = job.reply.send(Err(cause.clone()));
                }
                false
            }
            Err(halt) => return halt,
        };
    }
}

impl Writer {
    async fn open(
        broker: &Broker,
        names: Names,
        partition: Partition,
    ) -> Result<Self, Unavailable> {
        let log = Log::new(broker.stream(partition, INPUT_LOG).await?);
        let snapshots = snapshot::open(broker, partition, "gateway").await?;
        let progress = health::watch(snapshots.owner());
        Ok(Self {
            log,
            admission: Admission::default(),
            names,
            snapshots,
            is_loaded: false,
            is_upgraded: false,
            progress,
        })
    }

    /// Settles as much of `jobs` as one commit holds, and says whether strikes or markers alone filled it.
    async fn commit(&mut self, jobs: &mut VecDeque<WriteJob>) -> Result<bool, LogError> {
        if !self.is_loaded {
            (self.admission, _) = self.snapshots.load(&mut self.log).await?;
            self.is_loaded = true;
        }
        // Once is enough: the jobs were all received before it, and a busy rival would never let it hold twice.
        let mut has_seen_tip = false;
        loop {
            let Draft {
                batch,
                body,
                verdicts,
                is_upgraded,
            } = self.draft(jobs);
            let names = names_in(batch.records());
            // A name is written outside the fence, so first make sure that its join is no duplicate.
            let needs_tip = body.is_empty() || !names.is_empty();
            if needs_tip && !std::mem::replace(&mut has_seen_tip, true) && self.catch_up().await? {
                continue;
            }
            // Before the commit, so that whoever reads the join finds the name.
            self.names.set(&names).await?;
            if !body.is_empty() {
                let started = Instant::now();
                if self.log.append(body.into(), Cursors::new()).await? == Appended::Lost {
                    self.catch_up().await?;
                    has_seen_tip = true;
                    continue;
                }
                self.snapshots
                    .owner()
                    .count_commit(batch.records().len() as u64, started.elapsed());
            }
            let clocks_are_behind = verdicts.is_empty() && batch.records().len() >= MAX_STRIKES;
            self.is_upgraded = is_upgraded;
            self.admission.absorb(batch);
            assert_eq!(
                self.admission.position(),
                self.log.position(),
                "admission has folded the whole log"
            );
            self.settle(jobs, verdicts);
            return Ok(clocks_are_behind);
        }
    }

    fn draft(&self, jobs: &VecDeque<WriteJob>) -> Draft {
        let mut batch = self.admission.begin(Some(tollgate_host::real_time()));
        let is_upgraded =
            self.is_upgraded || self.admission.upgrade_worlds(&mut batch, MAX_STRIKES);
        // Strikes go first, so that what is received after a midnight is logged after it.
        self.admission.strike_wall_clocks(&mut batch, MAX_STRIKES);
        let mut body = Vec::new();
        let mut verdicts = Vec::new();
        let mut written = 0;
        let mut unsettled = jobs.iter().flat_map(|job| {
            self.admission
                .prefetching(&job.candidates[job.verdicts.len()..])
                .map(move |candidate| (candidate, job))
        });
        loop {
            batch.records()[written..]
                .iter()
                .for_each(|record| record.write(&mut body));
            written = batch.records().len();
            match unsettled.next() {
                Some((candidate, job)) if is_upgraded && body.len() < INPUT_COMMIT_BYTES => {
                    let verdict = self
                        .admission
                        .admit(&mut batch, candidate, job.key.as_deref());
                    let locates = job.locates && !matches!(verdict, Verdict::Rejected(_));
                    verdicts.push((
                        verdict,
                        locates
                            .then(|| self.admission.position_of(&batch, candidate))
                            .flatten(),
                    ));
                }
                _ => {
                    return Draft {
                        batch,
                        body,
                        verdicts,
                        is_upgraded,
                    };
                }
            }
        }
    }

    fn settle(&self, jobs: &mut VecDeque<WriteJob>, verdicts: Vec<Located>) {
        let tip = Tip {
            position: self.log.position(),
            worlds: self.admission.world_count(),
        };
        let mut verdicts = verdicts.into_iter();
        while let Some(mut job) = jobs.pop_front() {
            job.verdicts.extend(
                verdicts
                    .by_ref()
                    .take(job.candidates.len() - job.verdicts.len()),
            );
            if job.verdicts.len() < job.candidates.len() {
                return jobs.push_front(job);
            }
            // A sender who has gone will send again, and be told `duplicate`.
            let _ = job.reply.send(Ok(Stored {
                verdicts: job.verdicts,
                tip,
            }));
        }
    }

    /// Folds what others have stored, and says whether there was any.
    async fn catch_up(&mut self) -> Result<bool, LogError> {
        let was_behind = self.log.refresh().await?;
        while let Some(commit) = self.log.next().await? {
            for record in parse_lines(&commit.body, Record::parse) {
                self.admission.evolve(&record?);
            }
        }
        Ok(was_behind)
    }
}

/// The latest name of each world's player, or `None` for one that is erased.
fn names_in(records: &[Record]) -> Map<(&Id, &Id), Option<&str>> {
    let named = records
        .iter()
        .filter_map(|Record { event, .. }| match &event.body {
            Input::PlayerErased(erasure) => Some(((&event.world, &erasure.player), None)),
            body => Some((
                (&event.world, event.player.as_ref()?),
                Some(body.name()?.as_str()),
            )),
        });
    named.collect()
}
