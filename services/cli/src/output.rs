//! Data goes to standard output, and everything else to standard error. Neither panics when it is
//! closed.

use std::{
    fmt::Display,
    io::{self, Write},
};

use comfy_table::{Table, presets};
use serde::Serialize;
use tollgate_events::diagnose::{printable, quote};
use tollgate_protocol::answer::Answer;

pub(crate) fn line(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

pub(crate) fn json(value: &impl Serialize) -> io::Result<()> {
    line(tollgate_events::to_json(value))
}

pub(crate) fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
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

pub(crate) fn rejection(answer: &Answer) {
    rejection_at(&format!("line {}", answer.line.unwrap_or_default()), answer);
}

pub(crate) fn rejection_at(
    place: &str,
    Answer {
        id,
        reason,
        message,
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
        "{place}{id}: {}: {}",
        printable(reason),
        printable(message)
    ));
}
