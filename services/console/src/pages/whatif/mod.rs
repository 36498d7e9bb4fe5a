//! Trying an overlay on a world's history.

mod comparison;

use axum::{
    body::Body,
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use maud::{Markup, html};
use serde::Deserialize;
use tollgate_audit::whatif::{self, Variant};
use tollgate_engine::book::OverlayFile;
use tollgate_events::Timestamp;

use crate::{
    db::epoch,
    error::PageError,
    jobs::{ReplayKind, ReplayOutcome},
    layout::{Page, render},
    params::Params,
    request::{PageRequest, PageResult},
    widgets::{Column::*, card, card_with, cell, empty_state, replay, table},
};

const CAVEAT: &str = "The same events under other rules. Players' actions are held fixed, \
    so nobody reacts to the change.";
const EXAMPLE: &str =
    "# Name only what should differ from the rule book.\n\n[payout.tax]\nrate = 0.15\n";

#[derive(Deserialize)]
struct Midnight {
    #[serde(deserialize_with = "epoch")]
    at: Timestamp,
}

/// `rules` and `from` in the URL fill in the form, so that an idea can be shared before it is run.
pub(crate) async fn editor(request: PageRequest) -> PageResult {
    require_what_if_role(&request)?;
    let form = form(
        &request,
        request.params.get("rules").unwrap_or(EXAMPLE),
        request.params.date("from")?,
        None,
    );
    show_editor(request, form)
}

pub(crate) async fn start(request: PageRequest, body: Body) -> PageResult {
    require_what_if_role(&request)?;
    let sent = Params::of_form(body).await?;
    let overlay = sent.get("rules").unwrap_or_default().replace("\r\n", "\n");
    let date = sent.date("from")?;
    // An error is shown in the editor, so that nothing typed is lost.
    let refuse = |request: PageRequest, status: StatusCode, fault: &str| {
        let form = form(&request, &overlay, date, Some(fault));
        Ok((status, show_editor(request, form)?).into_response())
    };

    let book = request.book(request.world.rules_version).await?;
    let checked = OverlayFile::parse("overlay", &overlay)
        .and_then(|source| source.lay_on(&book).map(|_| source));
    let source = match checked {
        Ok(source) => source,
        Err(report) => return refuse(request, StatusCode::UNPROCESSABLE_ENTITY, &report.error),
    };

    let sql = "SELECT extract(epoch FROM $1::text::date::timestamptz) AS at WHERE $1 IS NOT NULL";
    let midnight: Option<Midnight> = request.db.row(sql, &[&date]).await?;
    let from = midnight.map(|midnight| midnight.at);
    let broker = request.console.broker.clone();
    let world = request.world.id.clone();
    let work = async move |progress| {
        let variants = [Variant {
            label: "the overlay".into(),
            overlays: vec![source],
        }];
        let summaries = whatif::compare(&broker, &world, &variants, from, progress).await?;
        Ok(ReplayOutcome::Compared(summaries))
    };
    let kind = ReplayKind::WhatIf {
        overlay: overlay.clone(),
        from: date.map(String::from),
    };
    match request.start_replay(kind, work) {
        Ok(job) => Ok(Redirect::to(&request.url_of("whatif", &job.id)).into_response()),
        Err(error) => {
            let (status, fault) = error.into_parts();
            refuse(request, status, &fault)
        }
    }
}

pub(crate) async fn result(request: PageRequest) -> PageResult {
    require_what_if_role(&request)?;
    let job = request.find_replay()?;
    let ReplayKind::WhatIf { overlay, from } = &job.spec.kind else {
        return Err(PageError::no_page());
    };
    let outcome = job.outcome.get();
    let result = match outcome {
        Some(ReplayOutcome::Compared(summaries)) => {
            comparison::draw(&request, &summaries[0], &summaries[1]).await?
        }
        _ => card("Replay", replay::state(&request, &job)),
    };
    let body = html! {
        div #run data-refresh=[outcome.is_none().then_some(500)] { (result) }
        (form(&request, overlay, from.as_deref(), None))
    };
    let lead = html! { (CAVEAT) " " (replay::origin(&job)) "." };
    render(
        request,
        Page {
            section: "/whatif",
            title: "What-if".into(),
            lead,
            body,
        },
    )
}

fn require_what_if_role(request: &PageRequest) -> Result<(), PageError> {
    if request.may_run_what_ifs() {
        Ok(())
    } else {
        Err(PageError::forbidden(
            "what-if is for analyst and admin keys",
        ))
    }
}

fn show_editor(request: PageRequest, form: Markup) -> PageResult {
    let jobs = request.console.jobs.of(&request.world.id);
    let rows = jobs.iter().filter_map(|job| {
        let ReplayKind::WhatIf { overlay, .. } = &job.spec.kind else {
            return None;
        };
        let link = html! {
            a href=(request.url_of("whatif", &job.id)) { code { (overlay_summary(overlay)) } }
        };
        Some([link, cell(replay::origin(job)), replay::status(job)])
    });
    let when_empty = empty_state(
        "No runs yet",
        "A run changes nothing in the world. Its page can be shared until the console restarts.",
    );
    let body = html! {
        (form)
        (card(
            "Recent runs",
            table([Text("Overlay"), ExtraText("Started"), Number("State")], rows, when_empty),
        ))
    };
    render(
        request,
        Page {
            section: "/whatif",
            title: "What-if".into(),
            lead: cell(CAVEAT),
            body,
        },
    )
}

/// The start of an overlay, on one line and without its comments.
fn overlay_summary(overlay: &str) -> String {
    let lines = overlay
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let overlay_summary: String = lines
        .flat_map(|line| line.chars().chain([' ']))
        .take(90)
        .collect();
    if overlay_summary.is_empty() {
        "no change".into()
    } else {
        overlay_summary
    }
}

fn form(request: &PageRequest, overlay: &str, from: Option<&str>, fault: Option<&str>) -> Markup {
    let body = html! {
        form.stack method="post" action=(request.url("/whatif")) {
            @if let Some(fault) = fault { pre #fault.fault role="alert" { (fault) } }
            // A browser drops the line break that follows the tag, and would otherwise drop the
            // overlay's own.
            textarea #rules name="rules" rows="9" aria-label="Overlay, in TOML" spellcheck="false"
                autocapitalize="off" { "\n" (overlay) }
            div.filters {
                label {
                    span { "In force from (optional)" } input type="date" name="from" value=[from];
                }
                button #start-run.primary { "Run" }
            }
        }
    };
    let keys = html! { a.csv href=(request.url("/rules")) { "See the keys" } };
    card_with(
        "Overlay",
        "TOML, laid on every rule book that this world has had.",
        keys,
        body,
    )
}
