//! What the pages that start a replay have in common.

use std::sync::Arc;

use axum::{
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use maud::{Markup, html};
use tollgate_audit::Progress;
use tollgate_protocol::key::Role;

use crate::{
    format::count,
    runs::{Ending, MAX_RUNNING, Order, Run, Task},
    trouble::Trouble,
    visit::{Reply, Visit},
    widgets::badge,
};

pub(super) fn start(
    visit: &Visit,
    task: Task,
    work: impl AsyncFnOnce(Progress) -> anyhow::Result<Ending> + Send + 'static,
) -> Result<Arc<Run>, Trouble> {
    let order = Order {
        world: visit.world.id.clone(),
        by: visit.key.name.clone(),
        task,
        inputs: visit.world.inputs,
    };
    let started = visit.console.runs.start(order, work);
    started
        .map_err(|error| Trouble::unavailable(format!("cannot start a replay: {error}")))?
        .ok_or_else(|| {
            let detail = format!(
                "{MAX_RUNNING} replays are running, which is the limit; wait for one, or cancel it"
            );
            Trouble::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail)
        })
}

/// The run that the path names.
pub(super) fn find(visit: &Visit) -> Result<Arc<Run>, Trouble> {
    let id = visit.subject("run")?;
    let run = visit
        .console
        .runs
        .of(&visit.world.id)
        .into_iter()
        .find(|run| run.id == id.as_str());
    run.ok_or_else(|| {
        Trouble::not_found("there is no such run; the console keeps its last 50, until it restarts")
    })
}

pub(crate) async fn cancel(visit: Visit) -> Reply {
    let run = find(&visit)?;
    if !may_cancel(&visit, &run) {
        return Err(Trouble::forbidden(
            "only the key that started a run, or an admin, can cancel it",
        ));
    }
    run.cancel();
    let address = match &run.order.task {
        Task::WhatIf { .. } => visit.address_of("whatif", &run.id),
        Task::Verify { action } => format!("{}#verify", visit.address_of("actions", action)),
    };
    Ok(Redirect::to(&address).into_response())
}

fn may_cancel(visit: &Visit, run: &Run) -> bool {
    visit.key.role == Role::Admin || visit.key.name == run.order.by
}

/// How far a run has come, or why it has no result.
pub(super) fn state(visit: &Visit, run: &Run) -> Markup {
    // The log may be ahead of SQL, which is where the count came from.
    let replayed = run.replayed();
    let inputs = run.order.inputs.max(run.replayed());
    html! {
        @match run.ending.get() {
            None => div.running {
                progress aria-label="Events replayed" value=(replayed) max=(inputs) {}
                span { (count(replayed)) " of " (count(inputs)) " events" }
                @if may_cancel(visit, run) {
                    form method="post" action=(visit.address(&format!("/runs/{}/cancel", run.id))) { button #cancel { "Cancel" } }
                }
                noscript { "Reload the page to see how far it has come." }
            },
            Some(Ending::Failed(why)) => { p role="alert" { (status(run)) } pre { (why) } }
            Some(_) => p #ended { (status(run)) " after " (count(replayed)) " events." },
        }
    }
}

/// A result is of the history as it was then, so it says how old it is.
pub(super) fn origin(run: &Run) -> String {
    let age = match run.started.elapsed().as_secs() / 60 {
        0 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes => format!("{} h ago", minutes / 60),
    };
    format!("Run by {}, {age}", run.order.by)
}

pub(super) fn status(run: &Run) -> Markup {
    match run.ending.get() {
        None => badge("accent", "Running"),
        Some(Ending::Failed(_)) => badge("bad", "Failed"),
        Some(Ending::Cancelled) => badge("", "Cancelled"),
        Some(Ending::Compared(_) | Ending::Verified(_)) => badge("good", "Done"),
    }
}
