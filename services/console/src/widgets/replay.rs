//! How a replay job is shown: its progress, its status and who started it.

use maud::{Markup, html};

use super::card::badge;
use crate::{
    format::count,
    jobs::{ReplayJob, ReplayOutcome},
    request::PageRequest,
};

/// How far a job has come, or why it has no result.
pub(crate) fn state(request: &PageRequest, job: &ReplayJob) -> Markup {
    // The total came from SQL, and the log may be ahead of that.
    let replayed = job.replayed();
    let inputs = job.spec.inputs.max(job.replayed());
    html! {
        @match job.outcome.get() {
            None => div.running {
                progress aria-label="Events replayed" value=(replayed) max=(inputs) {}
                span { (count(replayed)) " of " (count(inputs)) " events" }
                @if request.may_cancel(job) {
                    form method="post" action=(request.url(&format!("/runs/{}/cancel", job.id))) {
                        button #cancel { "Cancel" }
                    }
                }
                noscript { "Reload the page to see how far it has come." }
            },
            Some(ReplayOutcome::Failed(why)) => { p role="alert" { (status(job)) } pre { (why) } }
            Some(_) => p #ended { (status(job)) " after " (count(replayed)) " events." },
        }
    }
}

/// Says who started the job and when, since its result is of the history as it was then.
pub(crate) fn origin(job: &ReplayJob) -> String {
    let age = match job.started.elapsed().as_secs() / 60 {
        0 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes => format!("{} h ago", minutes / 60),
    };
    format!("Run by {}, {age}", job.spec.started_by)
}

pub(crate) fn status(job: &ReplayJob) -> Markup {
    match job.outcome.get() {
        None => badge("accent", "Running"),
        Some(ReplayOutcome::Failed(_)) => badge("bad", "Failed"),
        Some(ReplayOutcome::Cancelled) => badge("", "Cancelled"),
        Some(ReplayOutcome::Compared(_) | ReplayOutcome::Verified(_)) => badge("good", "Done"),
    }
}
