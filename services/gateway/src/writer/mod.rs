//! A partition's writer: admits what is queued, and appends it as one commit behind the fence.
//!
//! No verdict is given until the state that it rests on is stored and known to be the log's tip. A stored
//! commit proves that; with nothing to store, the broker is asked.

mod index;
mod jobs;
mod look_up;
mod reversals;

pub(crate) use jobs::{Stored, Tip, WriteJob};

use std::{
    num::NonZeroUsize,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{
    sync::{mpsc, watch},
    task::JoinSet,
};
use tollgate_control::names::Names;
use tollgate_engine::admission::{Admission, Batch, Contents};
use tollgate_events::{
    Id, Map, Set,
    input::{Input, Record},
};
use tollgate_host::{
    health::{self, Progress},
    results::ResultLogs,
    snapshot::{self, Bucket, Snapshots},
};
use tollgate_log::{
    Appended, Broker, COMMIT_BYTES, Cursors, INPUT_LOG, Log, LogError, Partition, Stream,
    Unavailable, parse_lines,
};
use tollgate_protocol::answer::Verdict;

use self::{
    index::Index,
    jobs::{Jobs, Step},
    look_up::LookUps,
};
use crate::rates::Rates;

/// How often an idle writer looks at the wall clocks, and at what other gateways have written.
const TICK: Duration = Duration::from_millis(500);
const MAX_STRIKES: usize = 2000;
const MAX_JOBS: usize = 1024;
/// Results are a few times the size of their inputs, and should fit one message too.
const INPUT_COMMIT_BYTES: usize = COMMIT_BYTES / 2;

/// What the writers of all partitions are made from.
#[derive(Clone)]
pub(crate) struct Shared {
    pub broker: Broker,
    pub names: Names,
    pub rates: Arc<Rates>,
    pub result_logs: Arc<ResultLogs>,
    /// How many of a partition's latest actions have their ids in memory.
    pub recent_ids: NonZeroUsize,
}

struct Writer {
    log: Log<Stream>,
    admission: Admission,
    recent_ids: NonZeroUsize,
    slices: mpsc::Sender<Contents>,
    look_ups: LookUps,
    away: JoinSet<(WriteJob, Result<(), Unavailable>)>,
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
    /// For the jobs, in order, as far as the commit reaches.
    steps: Vec<Step>,
    /// What the writer's `is_upgraded` is once this is stored.
    is_upgraded: bool,
}

/// Runs until the log cannot be trusted.
pub(crate) async fn run(
    shared: Shared,
    partition: Partition,
    mut queue: mpsc::Receiver<WriteJob>,
) -> LogError {
    let mut writer = match Writer::open(shared, partition).await {
        Ok(writer) => writer,
        Err(failure) => return failure.into(),
    };
    let mut jobs = Jobs::default();
    let mut more_is_due = true;
    loop {
        if jobs.ready.is_empty() && !more_is_due {
            tokio::select! {
                Some(job) = queue.recv() => jobs.push(job),
                Some(Ok((job, looked_up))) = writer.away.join_next() => jobs.resume(job, looked_up),
                () = tokio::time::sleep(TICK) => {}
            }
        }
        while let Some(Ok((job, looked_up))) = writer.away.try_join_next() {
            jobs.resume(job, looked_up);
        }
        while jobs.ready.len() < MAX_JOBS
            && let Ok(job) = queue.try_recv()
        {
            jobs.push(job);
        }
        let committed = writer.commit(&mut jobs).await;
        let problem = committed.as_ref().err().map(ToString::to_string);
        writer.progress.send_replace(Progress {
            position: writer.log.position(),
            problem,
            ..Default::default()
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
                while let Ok(job) = queue.try_recv() {
                    jobs.push(job);
                }
                jobs.fail_ready(&cause);
                false
            }
            Err(halt) => return halt,
        };
    }
}

impl Writer {
    async fn open(shared: Shared, partition: Partition) -> Result<Self, Unavailable> {
        let broker = &shared.broker;
        let log = Log::new(broker.stream(partition, INPUT_LOG).await?);
        let snapshots = snapshot::open(broker, partition, "gateway").await?;
        let index = Index::open(broker, partition).await?;
        let progress = health::watch(snapshots.owner());
        Ok(Self {
            log,
            admission: Admission::default(),
            recent_ids: shared.recent_ids,
            slices: index.spawn_storer(),
            away: JoinSet::new(),
            names: shared.names.clone(),
            look_ups: LookUps {
                shared,
                partition,
                index,
            },
            snapshots,
            is_loaded: false,
            is_upgraded: false,
            progress,
        })
    }

    /// Settles as much of `jobs` as one commit holds, and says whether strikes or markers alone filled it.
    async fn commit(&mut self, jobs: &mut Jobs) -> Result<bool, LogError> {
        if !self.is_loaded {
            (self.admission, _) = self.snapshots.load(&mut self.log).await?;
            self.admission.keep_recent(self.recent_ids);
            self.is_loaded = true;
        }
        // Once is enough: the jobs were all received before it, and a busy rival would never let it hold twice.
        let mut has_seen_tip = false;
        loop {
            let Draft {
                batch,
                body,
                steps,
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
            let clocks_are_behind = steps.is_empty() && batch.records().len() >= MAX_STRIKES;
            self.is_upgraded = is_upgraded;
            self.admission.absorb(batch);
            assert_eq!(
                self.admission.position(),
                self.log.position(),
                "admission has folded the whole log"
            );
            self.settle(jobs, steps);
            self.store_slices().await;
            return Ok(clocks_are_behind);
        }
    }

    fn draft(&self, jobs: &Jobs) -> Draft {
        let mut batch = self.admission.begin(Some(tollgate_host::real_time()));
        let is_upgraded =
            self.is_upgraded || self.admission.upgrade_worlds(&mut batch, MAX_STRIKES);
        // Strikes go first, so that what is received after a midnight is logged after it.
        self.admission.strike_wall_clocks(&mut batch, MAX_STRIKES);
        let mut draft = Draft {
            batch,
            body: Vec::new(),
            steps: Vec::new(),
            is_upgraded,
        };
        draft.write_records_from(0);
        let mut stalled_keys = Set::default();
        for job in &jobs.ready {
            if !is_upgraded || draft.is_full() {
                break;
            }
            let step = match stalled_keys.contains(&job.key_name()) {
                true => Step::default(),
                false => self.admit(job, &mut draft),
            };
            stalled_keys.extend(step.is_stalled.then(|| job.key_name()));
            draft.steps.push(step);
        }
        draft
    }

    /// Adds as much of the job to the draft as can be decided, and fits.
    fn admit(&self, job: &WriteJob, draft: &mut Draft) -> Step {
        let mut step = Step::default();
        for candidate in self.admission.prefetching(job.unsettled()) {
            if self.admission.needs_look_up(&draft.batch, candidate) {
                step.is_stalled = true;
                break;
            }
            let written = draft.batch.records().len();
            let key = job.key.as_deref();
            let verdict = self.admission.admit(&mut draft.batch, candidate, key);
            let locates = job.locates && !matches!(verdict, Verdict::Rejected(_));
            let position = locates.then(|| self.admission.position_of(&draft.batch, candidate));
            step.verdicts.push((verdict, position.flatten()));
            draft.write_records_from(written);
            if draft.is_full() {
                break;
            }
        }
        step
    }

    fn settle(&mut self, jobs: &mut Jobs, steps: Vec<Step>) {
        let tip = Tip {
            position: self.log.position(),
            worlds: self.admission.world_count(),
        };
        for job in jobs.settle(steps, tip) {
            self.away.spawn(self.look_ups.begin(&self.admission, job));
        }
    }

    async fn store_slices(&mut self) {
        for contents in self.admission.take_slices() {
            // The storer ends only with this sender.
            let _ = self.slices.send(contents).await;
        }
    }

    /// Folds what others have stored, and says whether there was any.
    async fn catch_up(&mut self) -> Result<bool, LogError> {
        let was_behind = self.log.refresh().await?;
        while let Some(commit) = self.log.next().await? {
            for record in parse_lines(&commit.body, Record::parse) {
                self.admission.evolve(&record?);
            }
            self.store_slices().await;
        }
        Ok(was_behind)
    }
}

impl Draft {
    fn write_records_from(&mut self, written: usize) {
        for record in &self.batch.records()[written..] {
            record.write(&mut self.body);
        }
    }

    fn is_full(&self) -> bool {
        self.body.len() >= INPUT_COMMIT_BYTES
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
