//! What the watcher tells Prometheus. No label names a world, a key or a player, so the series are few.

use std::sync::LazyLock;

use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge};
use tollgate_host::metrics::register;
use tollgate_support::alerts::AlertKind;

type Label = [(&'static str, &'static str); 1];

#[derive(Default)]
pub(super) struct Metrics {
    open: Family<Label, Gauge>,
    failing: Family<Label, Gauge>,
    attempts: Family<Label, Counter>,
    pub waiting: Gauge,
}

pub(super) static METRICS: LazyLock<Metrics> = LazyLock::new(|| {
    let all = Metrics::default();
    register(
        "alerts_open",
        "Economic alerts of each world's last week that staff have not closed",
        all.open.clone(),
    );
    register(
        "alerts_failing",
        "1 while the watcher cannot do this job",
        all.failing.clone(),
    );
    register(
        "webhook_attempts",
        "Requests to the webhook",
        all.attempts.clone(),
    );
    register(
        "webhook_waiting",
        "Alerts that the webhook has yet to take",
        all.waiting.clone(),
    );
    all
});

impl Metrics {
    pub(super) fn set_open(&self, kind: AlertKind, count: usize) {
        let label = [("kind", kind.as_str())];
        self.open.get_or_create(&label).set(count as i64);
    }

    pub(super) fn set_failing(&self, job: &'static str, is_failing: bool) {
        let label = [("task", job)];
        self.failing.get_or_create(&label).set(is_failing.into());
    }

    pub(super) fn count_attempt(&self, outcome: &'static str) {
        self.attempts.get_or_create(&[("outcome", outcome)]).inc();
    }
}
