//! Data goes to standard output, and everything else to standard error. Neither panics when it is closed.

use std::{
    fmt::Display,
    fs::File,
    io::{self, Write},
    path::Path,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use comfy_table::{Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tollgate_events::diagnose::{printable, quote};
use tollgate_protocol::answer::Answer;
use tracing_subscriber::{filter::Targets, prelude::*};

pub(crate) fn start_logging() {
    let default = || {
        Targets::new()
            .with_default(tracing::Level::WARN)
            .with_target("tollgate", tracing::Level::INFO)
    };
    let filter = std::env::var("TOLLGATE_LOG")
        .ok()
        .and_then(|levels| levels.parse().ok())
        .unwrap_or_else(default);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .log_internal_errors(false);
    let lines = match std::env::var("TOLLGATE_LOG_FORMAT").as_deref() {
        Ok("json") => lines.json().flatten_event(true).boxed(),
        _ => lines.boxed(),
    };
    tracing_subscriber::registry()
        .with(lines.with_filter(filter))
        .init();
}

pub(crate) fn line(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

pub(crate) fn json(value: &impl Serialize) -> io::Result<()> {
    line(tollgate_events::to_json(value))
}

pub(crate) fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Writes under another name until it is whole, so that a failure leaves an earlier file as it was.
pub(crate) async fn replace_file<T>(
    path: &Path,
    write: impl AsyncFnOnce(&mut File) -> Result<T>,
) -> Result<T> {
    let cannot = || format!("cannot write {}", path.display());
    // Renaming over a device or a pipe would destroy it.
    ensure!(
        path.metadata().ok().is_none_or(|found| found.is_file()),
        "{}: it is not a regular file",
        cannot()
    );
    let folder = std::path::absolute(path)?
        .parent()
        .with_context(cannot)?
        .to_owned();
    let mut draft = tempfile::NamedTempFile::new_in(&folder).with_context(cannot)?;
    let written = write(draft.as_file_mut()).await?;
    draft.as_file().sync_all().with_context(cannot)?;
    draft.persist(path).with_context(cannot)?;
    File::open(folder)
        .and_then(|folder| folder.sync_all())
        .with_context(cannot)?;
    Ok(written)
}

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
    replay: impl FnOnce(tollgate_audit::Progress) -> F,
) -> F::Output {
    let bar = spinner("{spinner} {human_pos} inputs replayed, {elapsed}");
    let counter = bar.clone();
    let result = replay(Arc::new(move |inputs| counter.inc(inputs))).await;
    bar.finish_and_clear();
    result
}

pub(crate) fn table<'a>(
    heading: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>,
) -> io::Result<()> {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(heading.into_iter().map(printable).collect::<Vec<_>>());
    table.add_rows(rows.into_iter().map(|row| {
        row.into_iter()
            .map(|cell| printable(&cell))
            .collect::<Vec<_>>()
    }));
    line(table.trim_fmt())
}

pub(crate) fn rejection(
    Answer {
        id,
        reason,
        message,
        line,
        ..
    }: &Answer,
) {
    let id = id
        .as_ref()
        .map(|id| format!(" (id {})", quote(id)))
        .unwrap_or_default();
    let reason = reason.as_deref().unwrap_or_default();
    let message = message.as_deref().unwrap_or_default();
    note(format_args!(
        "line {}{id}: {}: {}",
        line.unwrap_or_default(),
        printable(reason),
        printable(message)
    ));
}
