//! How one of the watcher's tasks is faring.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::metrics::METRICS;

/// A new stack has no tables for its first seconds, and that deserves no warning.
const QUIET_FOR: Duration = Duration::from_secs(30);

pub(super) struct Health {
    task: &'static str,
    failing_since: Option<Instant>,
    has_warned: bool,
}

impl Health {
    pub(super) fn of(task: &'static str) -> Self {
        Self {
            task,
            failing_since: None,
            has_warned: false,
        }
    }

    /// Shows a failure in the metrics at once, and logs one that lasts, once.
    pub(super) fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        METRICS.set_failing(self.task, result.is_err());
        match result {
            Ok(value) => {
                *self = Self::of(self.task);
                Some(value)
            }
            Err(error) => {
                let since = self.failing_since.get_or_insert_with(Instant::now);
                if since.elapsed() >= QUIET_FOR && !self.has_warned {
                    self.has_warned = true;
                    tracing::warn!(
                        "the alerts' task `{}` fails, and keeps trying: {error:#}",
                        self.task
                    );
                }
                None
            }
        }
    }
}
