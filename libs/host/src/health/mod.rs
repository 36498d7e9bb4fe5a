//! How the work of this process stands, for `/readyz`, `status` and `/metrics`.

mod stalls;

pub use stalls::notice_stalls;

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tollgate_events::Set;
use tollgate_log::{Broker, Halt, INPUT_LOG, Log, LogError, Partition, WriteProblem};
use tollgate_protocol::status::{GATEWAY, HoldUp};

use crate::metrics::{self, Labels};

/// What a service says of its own work on a partition.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    /// The last input whose results the service has stored.
    pub position: u64,
    /// What holds it up, if anything does.
    pub problem: Option<String>,
    /// Why the wall clock's strikes are held back, if they are. Events are still stored meanwhile.
    pub clock_hold: Option<String>,
}

/// A service's [`Progress`], with what it cannot see for itself: a stall, or a broker that does not store.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Standing {
    pub position: u64,
    pub problem: Option<String>,
    pub reason: Option<HoldUp>,
    pub clock_hold: Option<String>,
}

/// One service's work on one partition.
struct Work {
    labels: Labels,
    progress: watch::Receiver<Progress>,
    /// The position that it has not left, and what to say of that.
    stall: Option<(u64, String)>,
    halt: Option<String>,
}

const STARTING: &str = "starting";
const DISCONNECTED: &str = "NATS is not connected";
/// A scrape must answer even while the broker does not.
const WAIT_FOR_TIP: Duration = Duration::from_secs(1);

static WORK: Mutex<Vec<Work>> = Mutex::new(Vec::new());

impl Standing {
    pub fn held_up(self, reason: HoldUp, problem: impl ToString) -> Self {
        Self {
            problem: Some(problem.to_string()),
            reason: Some(reason),
            ..self
        }
    }
}

impl Work {
    /// `None` once it has ended without a halt, as it does when its partition is archived.
    fn standing(&self, broker: &Broker) -> Option<Standing> {
        let Progress {
            position,
            problem,
            clock_hold,
        } = self.progress.borrow().clone();
        let standing = Standing {
            position,
            clock_hold,
            ..Default::default()
        };
        let own_halt = problem.as_ref().filter(|text| Halt::is_told_by(text));
        if let Some(halt) = own_halt.or(self.halt.as_ref()) {
            return Some(standing.held_up(HoldUp::Halted, halt));
        }
        self.progress.has_changed().ok()?;
        if !broker.is_connected() {
            return Some(standing.held_up(HoldUp::Disconnected, DISCONNECTED));
        }
        let log = match self.labels.service {
            GATEWAY => INPUT_LOG,
            service => service,
        };
        let writes = broker.write_problem(self.labels.partition, log);
        let stall = self.stall.as_ref().filter(|(at, _)| *at == position);
        Some(match (writes, problem, stall) {
            (Some(WriteProblem::Failed(cause)), ..) => standing.held_up(HoldUp::CannotStore, cause),
            (_, Some(problem), _) if problem == STARTING => {
                standing.held_up(HoldUp::Starting, problem)
            }
            (_, Some(problem), _) => standing.held_up(HoldUp::Failing, problem),
            (Some(WriteProblem::Untried), ..) => standing.held_up(HoldUp::Starting, STARTING),
            (.., Some((_, stall))) => standing.held_up(HoldUp::Stalled, stall),
            (None, None, None) => standing,
        })
    }
}

/// Takes one service's work on one partition into this process's health.
pub fn watch(labels: Labels) -> watch::Sender<Progress> {
    let (sender, progress) = watch::channel(Progress {
        problem: Some(STARTING.into()),
        ..Default::default()
    });
    let mut all = work();
    all.retain(|work| work.labels != labels);
    all.push(Work {
        labels,
        progress,
        stall: None,
        halt: None,
    });
    sender
}

/// Records that this process has stopped serving `partition`, for as long as it runs.
pub fn note_halt(partition: Partition, halt: &Halt) {
    tracing::error!("partition {partition} {halt}");
    for work in work().iter_mut() {
        if work.labels.partition == partition {
            work.halt = Some(halt.to_string());
        }
    }
}

/// `None` for work that this process does not do.
pub fn standing(broker: &Broker, labels: Labels) -> Option<Standing> {
    work()
        .iter()
        .find(|work| work.labels == labels)?
        .standing(broker)
}

/// The error says what holds the process up. One that `has_partitions` is not ready before it has taken one up.
pub fn ready(broker: &Broker, has_partitions: bool) -> Result<(), String> {
    let standings = standings(broker);
    if !broker.is_connected() {
        return Err(DISCONNECTED.into());
    }
    if has_partitions && standings.is_empty() {
        return Err(STARTING.into());
    }
    let problems: Vec<_> = standings
        .into_iter()
        .filter_map(|(labels, standing)| Some(format!("{labels}: {}", standing.problem?)))
        .collect();
    if problems.is_empty() {
        return Ok(());
    }
    Err(problems.join("\n"))
}

pub async fn metrics(broker: &Broker) -> String {
    metrics_with(broker, &[]).await
}

/// As [`metrics`], with what is known to hold up services in other processes.
pub async fn metrics_with(broker: &Broker, others: &[(Labels, HoldUp)]) -> String {
    let partitions: Set<_> = standings(broker)
        .iter()
        .map(|(labels, _)| labels.partition)
        .collect();
    let tips = partitions
        .iter()
        .map(|partition| tokio::time::timeout(WAIT_FOR_TIP, tip(broker, *partition)));
    let tips = join_all(tips).await;
    // Held to the end, so that one scrape does not read what another is setting.
    let all = work();
    let mut problems = others.to_vec();
    for work in all.iter() {
        let labels = work.labels;
        let Some(standing) = work.standing(broker) else {
            labels.forget();
            continue;
        };
        let tip = partitions
            .get_index_of(&labels.partition)
            .and_then(|index| tips[index].as_ref().ok()?.clone().ok());
        labels.set_standing(
            standing.problem.is_none(),
            tip.map(|tip| tip.saturating_sub(standing.position)),
        );
        if labels.service == GATEWAY {
            labels.set_clock_held(standing.clock_hold.is_some());
        }
        problems.extend(standing.reason.map(|reason| (labels, reason)));
    }
    metrics::set_problems(&problems);
    metrics::text()
}

fn work() -> MutexGuard<'static, Vec<Work>> {
    WORK.lock().unwrap_or_else(PoisonError::into_inner)
}

fn standings(broker: &Broker) -> Vec<(Labels, Standing)> {
    work()
        .iter()
        .filter_map(|work| Some((work.labels, work.standing(broker)?)))
        .collect()
}

/// How many inputs the partition's log holds.
pub async fn tip(broker: &Broker, partition: Partition) -> Result<u64, LogError> {
    Log::new(broker.stream(partition, INPUT_LOG).await?)
        .stored_position()
        .await
}
