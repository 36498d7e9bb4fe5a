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
    error::PageError,
    format::count,
    jobs::{MAX_RUNNING, ReplayJob, ReplayKind, ReplayOutcome, ReplaySpec},
    request::{PageRequest, PageResult},
    widgets::badge,
};

pub(super) fn start(
    request: &PageRequest,
    kind: ReplayKind,
    work: impl AsyncFnOnce(Progress) -> anyhow::Result<ReplayOutcome> + Send + 'static,
) -> Result<Arc<ReplayJob>, PageError> {
    let spec = ReplaySpec {
        world: request.world.id.clone(),
        started_by: request.key.name.clone(),
        kind,
        inputs: request.world.inputs,
    };
    let started = request.console.jobs.start(spec, work);
    started
        .map_err(|error| PageError::unavailable(format!("cannot start a replay: {error}")))?
        .ok_or_else(|| {
            let detail = format!(
                "{MAX_RUNNING} replays are running, which is the limit; wait for one, or cancel it"
            );
            PageError::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", detail)
        })
}

/// The run that the path names.
pub(super) fn find(request: &PageRequest) -> Result<Arc<ReplayJob>, PageError> {
    let id = request.path_id("run")?;
    let job = request
        .console
        .jobs
        .of(&request.world.id)
        .into_iter()
        .find(|job| job.id == id.as_str());
    job.ok_or_else(|| {
        PageError::not_found(
            "there is no such run; the console keeps its last 50, until it restarts",
        )
    })
}

pub(crate) async fn cancel(request: PageRequest) -> PageResult {
    let job = find(&request)?;
    if !may_cancel(&request, &job) {
        return Err(PageError::forbidden(
            "only the key that started a run, or an admin, can cancel it",
        ));
    }
    job.cancel();
    let url = match &job.spec.kind {
        ReplayKind::WhatIf { .. } => request.url_of("whatif", &job.id),
        ReplayKind::Verify { action } => format!("{}#verify", request.url_of("actions", action)),
    };
    Ok(Redirect::to(&url).into_response())
}

fn may_cancel(request: &PageRequest, job: &ReplayJob) -> bool {
    request.key.role == Role::Admin || request.key.name == job.spec.started_by
}

/// How far a run has come, or why it has no result.
pub(super) fn state(request: &PageRequest, job: &ReplayJob) -> Markup {
    // The log may be ahead of SQL, which is where the count came from.
    let replayed = job.replayed();
    let inputs = job.spec.inputs.max(job.replayed());
    html! {
        @match job.outcome.get() {
            None => div.running {
                progress aria-label="Events replayed" value=(replayed) max=(inputs) {}
                span { (count(replayed)) " of " (count(inputs)) " events" }
                @if may_cancel(request, job) {
                    form method="post" action=(request.url(&format!("/runs/{}/cancel", job.id))) { button #cancel { "Cancel" } }
                }
                noscript { "Reload the page to see how far it has come." }
            },
            Some(ReplayOutcome::Failed(why)) => { p role="alert" { (status(job)) } pre { (why) } }
            Some(_) => p #ended { (status(job)) " after " (count(replayed)) " events." },
        }
    }
}

/// A result is of the history as it was then, so it says how old it is.
pub(super) fn origin(job: &ReplayJob) -> String {
    let age = match job.started.elapsed().as_secs() / 60 {
        0 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes => format!("{} h ago", minutes / 60),
    };
    format!("Run by {}, {age}", job.spec.started_by)
}

pub(super) fn status(job: &ReplayJob) -> Markup {
    match job.outcome.get() {
        None => badge("accent", "Running"),
        Some(ReplayOutcome::Failed(_)) => badge("bad", "Failed"),
        Some(ReplayOutcome::Cancelled) => badge("", "Cancelled"),
        Some(ReplayOutcome::Compared(_) | ReplayOutcome::Verified(_)) => badge("good", "Done"),
    }
}
