//! The `complete` game on real servers.

mod follow_ups;
mod views;
mod week;

use serde_json::{Value, json};
use tollgate_engine::book::{Book, COMPLETE, OverlayFile};

use crate::harness::{Stack, history::History, until};

/// A world with the template, and `more` on that.
fn complete(more: Value) -> History {
    let template = OverlayFile::parse("complete", COMPLETE).unwrap();
    let book = template.lay_on(&Book::default()).unwrap();
    let book = book.overlaid(more.as_object().unwrap()).unwrap();
    History::new(json!(book.replacing(&Book::default())))
}

/// Until every input is answered, and every follow-up that was raised is stored and answered too.
fn until_quiet(stack: &Stack) {
    until("no follow-up is still to come", || {
        let report = stack.run(&["audit", "--logs-only", "--json"]).json();
        report["unanswered"] == 0 && report["follow_ups_to_come"] == 0
    });
}
