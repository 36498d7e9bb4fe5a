//! Replays that pages start: few at once, each on a thread of its own, and each can be cancelled.

use std::{
    collections::VecDeque,
    io,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use tokio::sync::Notify;
use tollgate_audit::{OnProgress, Report, whatif::Summary};
use tollgate_events::Id;

/// A job holds a whole world's state, twice for a what-if, and keeps a core busy.
pub(crate) const MAX_RUNNING: usize = 2;
const MAX_KEPT: usize = 50;
const MAX_RUN_TIME: Duration = Duration::from_secs(30 * 60);

#[derive(Default)]
pub(crate) struct ReplayJobs(Mutex<VecDeque<Arc<ReplayJob>>>);

pub(crate) struct ReplaySpec {
    pub world: Id,
    /// The name of the key that started it.
    pub started_by: Id,
    pub kind: ReplayKind,
    /// How many inputs the world had.
    pub inputs: u64,
}

pub(crate) enum ReplayKind {
    WhatIf {
        overlay: String,
        from: Option<String>,
    },
    Verify {
        action: Id,
    },
}

pub(crate) struct ReplayJob {
    pub id: String,
    pub spec: ReplaySpec,
    pub started: Instant,
    replayed: AtomicU64,
    cancelled: Notify,
    pub outcome: OnceLock<ReplayOutcome>,
}

pub(crate) enum ReplayOutcome {
    Compared(Vec<Summary>),
    Verified(Report),
    Failed(String),
    Cancelled,
}

impl ReplayJobs {
    /// Returns `None` if [`MAX_RUNNING`] jobs are running already.
    pub(crate) fn start(
        &self,
        spec: ReplaySpec,
        work: impl AsyncFnOnce(OnProgress) -> anyhow::Result<ReplayOutcome> + Send + 'static,
    ) -> io::Result<Option<Arc<ReplayJob>>> {
        let mut jobs = self.lock();
        if jobs.iter().filter(|job| job.is_running()).count() >= MAX_RUNNING {
            return Ok(None);
        }
        // The id is random, so that a shared URL never comes to mean another job after a restart.
        let id = format!(
            "{:016x}",
            getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?
        );
        let job = Arc::new(ReplayJob {
            id,
            spec,
            started: Instant::now(),
            replayed: Default::default(),
            cancelled: Default::default(),
            outcome: Default::default(),
        });
        let own = job.clone();
        std::thread::Builder::new()
            .name("replay".into())
            .spawn(move || {
                let outcome = own
                    .execute(work)
                    .unwrap_or_else(|error| ReplayOutcome::Failed(format!("{error:#}")));
                own.outcome.get_or_init(|| outcome);
            })?;
        jobs.push_front(job.clone());
        if jobs.len() > MAX_KEPT
            && let Some(oldest) = jobs.iter().rposition(|job| !job.is_running())
        {
            jobs.remove(oldest);
        }
        assert!(
            jobs.len() <= MAX_KEPT,
            "fewer jobs may run than are kept, so one had ended"
        );
        Ok(Some(job))
    }

    /// A world's jobs, the newest first.
    pub(crate) fn of(&self, world: &Id) -> Vec<Arc<ReplayJob>> {
        self.lock()
            .iter()
            .filter(|job| job.spec.world == *world)
            .cloned()
            .collect()
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<Arc<ReplayJob>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ReplayJob {
    pub(crate) fn is_running(&self) -> bool {
        self.outcome.get().is_none()
    }

    pub(crate) fn replayed(&self) -> u64 {
        self.replayed.load(Ordering::Relaxed)
    }

    /// The job stops when it next waits for the log, and counts as running until then.
    pub(crate) fn cancel(&self) {
        self.cancelled.notify_one();
    }

    /// Runs `work` on a runtime of its own, since a replay seldom yields and pages must not wait
    /// for it.
    fn execute(
        self: &Arc<Self>,
        work: impl AsyncFnOnce(OnProgress) -> anyhow::Result<ReplayOutcome>,
    ) -> anyhow::Result<ReplayOutcome> {
        let job = self.clone();
        let progress = Arc::new(move |inputs| {
            job.replayed.fetch_add(inputs, Ordering::Relaxed);
        });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .build()?;
        runtime.block_on(async {
            tokio::select! {
                biased;
                () = self.cancelled.notified() => Ok(ReplayOutcome::Cancelled),
                () = tokio::time::sleep(MAX_RUN_TIME) => anyhow::bail!(
                    "it was stopped after 30 minutes; the command line has no such limit"
                ),
                outcome = work(progress) => outcome,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORLD: Id = Id::literal("w");

    fn start(jobs: &ReplayJobs, is_endless: bool) -> Option<Arc<ReplayJob>> {
        let spec = ReplaySpec {
            world: WORLD,
            started_by: WORLD,
            kind: ReplayKind::Verify { action: WORLD },
            inputs: 0,
        };
        let work = async move |_| {
            if is_endless {
                std::future::pending().await
            } else {
                anyhow::bail!("no log")
            }
        };
        jobs.start(spec, work).expect("a thread can be started")
    }

    #[test]
    fn a_run_past_the_limit_is_refused_until_one_is_cancelled() {
        let jobs = ReplayJobs::default();
        let running: Vec<_> = (0..MAX_RUNNING)
            .filter_map(|_| start(&jobs, true))
            .collect();
        assert!(running.len() == MAX_RUNNING && start(&jobs, true).is_none());
        running[0].cancel();
        assert!(matches!(
            running[0].outcome.wait(),
            ReplayOutcome::Cancelled
        ));
        assert!(running[1].is_running() && start(&jobs, true).is_some());
    }

    #[test]
    fn old_runs_are_forgotten_but_never_one_that_is_running() {
        let jobs = ReplayJobs::default();
        start(&jobs, true);
        for _ in 0..MAX_KEPT + 5 {
            assert!(
                start(&jobs, false)
                    .is_some_and(|job| matches!(job.outcome.wait(), ReplayOutcome::Failed(_)))
            );
        }
        let kept = jobs.of(&WORLD);
        assert!(kept.len() == MAX_KEPT && kept[MAX_KEPT - 1].is_running());
    }
}
