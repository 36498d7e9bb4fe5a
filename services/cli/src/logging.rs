//! Log lines, on standard error.

use std::io;

use tracing_subscriber::{filter::Targets, prelude::*};

pub(crate) fn start() {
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
