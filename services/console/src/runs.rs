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
use tollgate_audit::{Progress, Report, whatif::Summary};
use tollgate_events::Id;

/// Each holds a whole world's state, twice for a what-if, and keeps a core busy.
pub(crate) const MAX_RUNNING: usize = 2;
const MAX_KEPT: usize = 50;
const MAX_RUN_TIME: Duration = Duration::from_secs(30 * 60);

#[derive(Default)]
pub(crate) struct Runs(Mutex<VecDeque<Arc<Run>>>);

pub(crate) struct Order {
    pub world: Id,
    /// The key that asked.
    pub by: Id,
    pub task: Task,
    /// How many inputs the world had.
    pub inputs: u64,
}

pub(crate) enum Task {
    WhatIf {
        overlay: String,
        from: Option<String>,
    },
    Verify {
        action: Id,
    },
}

pub(crate) struct Run {
    pub id: String,
    pub order: Order,
    pub started: Instant,
    replayed: AtomicU64,
    cancelled: Notify,
    pub ending: OnceLock<Ending>,
}

pub(crate) enum Ending {
    Compared(Vec<Summary>),
    Verified(Report),
    Failed(String),
    Cancelled,
}

impl Runs {
    /// `None` when as many are running as may.
    pub(crate) fn start(
        &self,
        order: Order,
        work: impl AsyncFnOnce(Progress) -> anyhow::Result<Ending> + Send + 'static,
    ) -> io::Result<Option<Arc<Run>>> {
        let mut runs = self.lock();
        if runs.iter().filter(|run| run.is_running()).count() >= MAX_RUNNING {
            return Ok(None);
        }
        // Random, so that a shared address never comes to mean another run after a restart.
        let id = format!(
            "{:016x}",
            getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?
        );
        let run = Arc::new(Run {
            id,
            order,
            started: Instant::now(),
            replayed: Default::default(),
            cancelled: Default::default(),
            ending: Default::default(),
        });
        let own = run.clone();
        std::thread::Builder::new()
            .name("replay".into())
            .spawn(move || {
                let ending = own
                    .carry_out(work)
                    .unwrap_or_else(|error| Ending::Failed(format!("{error:#}")));
                own.ending.get_or_init(|| ending);
            })?;
        runs.push_front(run.clone());
        if let Some(oldest) = runs
            .iter()
            .rposition(|run| !run.is_running())
            .filter(|_| runs.len() > MAX_KEPT)
        {
            runs.remove(oldest);
        }
        Ok(Some(run))
    }

    /// The newest first.
    pub(crate) fn of(&self, world: &Id) -> Vec<Arc<Run>> {
        self.lock()
            .iter()
            .filter(|run| run.order.world == *world)
            .cloned()
            .collect()
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<Arc<Run>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Run {
    pub(crate) fn is_running(&self) -> bool {
        self.ending.get().is_none()
    }

    pub(crate) fn replayed(&self) -> u64 {
        self.replayed.load(Ordering::Relaxed)
    }

    /// It stops when it next waits for the log, and keeps its place among the running until then.
    pub(crate) fn cancel(&self) {
        self.cancelled.notify_one();
    }

    /// On a runtime of its own, since a replay seldom yields and pages must not wait for it.
    fn carry_out(
        self: &Arc<Self>,
        work: impl AsyncFnOnce(Progress) -> anyhow::Result<Ending>,
    ) -> anyhow::Result<Ending> {
        let run = self.clone();
        let progress = Arc::new(move |inputs| {
            run.replayed.fetch_add(inputs, Ordering::Relaxed);
        });
        tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
            tokio::select! {
                biased;
                () = self.cancelled.notified() => Ok(Ending::Cancelled),
                () = tokio::time::sleep(MAX_RUN_TIME) => anyhow::bail!("it was stopped after 30 minutes; the command line has no such limit"),
                ending = work(progress) => ending,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORLD: Id = Id::literal("w");

    fn start(runs: &Runs, is_endless: bool) -> Option<Arc<Run>> {
        let order = Order {
            world: WORLD,
            by: WORLD,
            task: Task::Verify { action: WORLD },
            inputs: 0,
        };
        let work = async move |_| {
            if is_endless {
                std::future::pending().await
            } else {
                anyhow::bail!("no log")
            }
        };
        runs.start(order, work).expect("a thread can be started")
    }

    #[test]
    fn a_run_past_the_limit_is_refused_until_one_is_cancelled() {
        let runs = Runs::default();
        let running: Vec<_> = (0..MAX_RUNNING)
            .filter_map(|_| start(&runs, true))
            .collect();
        assert!(running.len() == MAX_RUNNING && start(&runs, true).is_none());
        running[0].cancel();
        assert!(matches!(running[0].ending.wait(), Ending::Cancelled));
        assert!(running[1].is_running() && start(&runs, true).is_some());
    }

    #[test]
    fn old_runs_are_forgotten_but_never_one_that_is_running() {
        let runs = Runs::default();
        start(&runs, true);
        for _ in 0..MAX_KEPT + 5 {
            assert!(
                start(&runs, false)
                    .is_some_and(|run| matches!(run.ending.wait(), Ending::Failed(_)))
            );
        }
        let kept = runs.of(&WORLD);
        assert!(kept.len() == MAX_KEPT && kept[MAX_KEPT - 1].is_running());
    }
}
