//! Spinners for work that takes a while.

use std::{sync::Arc, time::Duration};

use indicatif::{ProgressBar, ProgressStyle};

/// A count of bytes on the terminal, which goes when it is dropped.
pub(crate) fn byte_count() -> ProgressBar {
    spinner("{spinner} {binary_bytes}, {elapsed}")
}

fn spinner(template: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
    let bar = ProgressBar::new_spinner().with_style(style);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

/// Runs a replay with a count of its inputs on the terminal.
pub(crate) async fn replaying<F: Future>(
    replay: impl FnOnce(tollgate_audit::OnProgress) -> F,
) -> F::Output {
    let bar = spinner("{spinner} {human_pos} inputs replayed, {elapsed}");
    let counter = bar.clone();
    let result = replay(Arc::new(move |inputs| counter.inc(inputs))).await;
    bar.finish_and_clear();
    result
}
