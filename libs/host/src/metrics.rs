//! What a process counts, in Prometheus's text form.

use std::{
    fmt,
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use prometheus_client::{
    encoding::{EncodeLabelSet, text::encode},
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};
use tollgate_log::Partition;
use tollgate_protocol::status::HoldUp;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// One service's work on one partition.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct Labels {
    pub service: &'static str,
    pub partition: Partition,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Refused {
    service: &'static str,
    reason: &'static str,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Problem {
    service: &'static str,
    partition: Partition,
    reason: &'static str,
}

struct Metrics {
    registry: Mutex<Registry>,
    ready: Family<Labels, Gauge>,
    problems: Family<Problem, Gauge>,
    clock_held: Family<Labels, Gauge>,
    lag: Family<Labels, Gauge>,
    commit_seconds: Family<Labels, Histogram, fn() -> Histogram>,
    committed: Family<Labels, Counter>,
    refusals: Family<Refused, Counter>,
    discarded: Family<Labels, Counter>,
}

static METRICS: LazyLock<Metrics> = LazyLock::new(|| {
    let ready = Default::default();
    let lag = Default::default();
    let committed = Default::default();
    let refusals = Default::default();
    let discarded = Default::default();
    let buckets: fn() -> Histogram = || Histogram::new(exponential_buckets(0.0005, 2.0, 15));
    let commit_seconds = Family::new_with_constructor(buckets);
    let all = Metrics {
        registry: Mutex::new(Registry::with_prefix("tollgate")),
        ready,
        problems: Default::default(),
        clock_held: Default::default(),
        lag,
        commit_seconds,
        committed,
        refusals,
        discarded,
    };
    all.registry().register(
        "ready",
        "0 while something holds the service up",
        all.ready.clone(),
    );
    all.registry().register(
        "problem",
        "1 for what holds a service up. The gateway gives those of the other services too",
        all.problems.clone(),
    );
    all.registry().register(
        "clock_held",
        "1 while the wall clock's strikes are held back",
        all.clock_held.clone(),
    );
    all.registry().register(
        "lag_events",
        "Stored inputs whose results are not stored yet",
        all.lag.clone(),
    );
    all.registry().register(
        "commit_seconds",
        "How long a commit took to store",
        all.commit_seconds.clone(),
    );
    all.registry().register(
        "committed_events",
        "Events that this process has stored",
        all.committed.clone(),
    );
    all.registry().register(
        "refusals",
        "Events rejected, refused or skipped",
        all.refusals.clone(),
    );
    all.registry().register(
        "snapshots_discarded",
        "Snapshots that could not be used",
        all.discarded.clone(),
    );
    all
});

impl Metrics {
    fn registry(&self) -> MutexGuard<'_, Registry> {
        self.registry.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Adds a metric that only one service has. Call it once for each name.
pub fn register(name: &str, help: &str, metric: impl Metric) {
    METRICS.registry().register(name, help, metric);
}

impl Labels {
    pub fn count_commit(self, events: u64, took: Duration) {
        METRICS
            .commit_seconds
            .get_or_create(&self)
            .observe(took.as_secs_f64());
        METRICS.committed.get_or_create(&self).inc_by(events);
    }

    pub(crate) fn count_discarded_snapshot(self) {
        METRICS.discarded.get_or_create(&self).inc();
    }

    pub(crate) fn forget(self) {
        METRICS.ready.remove(&self);
        METRICS.lag.remove(&self);
        METRICS.clock_held.remove(&self);
    }

    pub(crate) fn set_clock_held(self, is_held: bool) {
        METRICS.clock_held.get_or_create(&self).set(is_held.into());
    }

    /// A lag that is not known keeps its last value.
    pub(crate) fn set_standing(self, is_ready: bool, lag: Option<u64>) {
        METRICS.ready.get_or_create(&self).set(is_ready.into());
        if let Some(lag) = lag {
            METRICS.lag.get_or_create(&self).set(lag as i64);
        }
        // So that an alert on a rise sees the first one too.
        METRICS.discarded.get_or_create(&self).inc_by(0);
    }
}

impl fmt::Display for Labels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in partition {}", self.service, self.partition)
    }
}

/// `reason` is one of Tollgate's own codes, so there are few of them.
pub fn count_refusal(service: &'static str, reason: &'static str) {
    METRICS
        .refusals
        .get_or_create(&Refused { service, reason })
        .inc();
}

/// In place of the ones before.
pub(crate) fn set_problems(problems: &[(Labels, HoldUp)]) {
    METRICS.problems.clear();
    for &(Labels { service, partition }, reason) in problems {
        let problem = Problem {
            service,
            partition,
            reason: reason.as_str(),
        };
        METRICS.problems.get_or_create(&problem).set(1);
    }
}

pub(crate) fn text() -> String {
    let mut text = String::new();
    // Writing to a string cannot fail.
    let _ = encode(&mut text, &METRICS.registry());
    text
}
