//! Trying an overlay on a world's history.

use axum::{
    body::Body,
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use maud::{Markup, html};
use serde::Deserialize;
use tollgate_audit::whatif::{self, Variant};
use tollgate_engine::book::Source;
use tollgate_events::Timestamp;

use super::{comparison, replays};
use crate::{
    layout::Page,
    params::Params,
    runs::{Ending, Task},
    store::epoch,
    trouble::Trouble,
    visit::{Reply, Visit},
    widgets::{Column::*, card, card_with, cell, empty, table},
};

const CAVEAT: &str = "The same events under other rules. Players' actions are held fixed, so nobody reacts to the change.";
const EXAMPLE: &str =
    "# Name only what should differ from the rule book.\n\n[payout.tax]\nrate = 0.15\n";

#[derive(Deserialize)]
struct Midnight {
    #[serde(deserialize_with = "epoch")]
    at: Timestamp,
}

/// `rules` and `from` in the address fill in the form, so that an idea can be shared before it is run.
pub(crate) async fn editor(visit: Visit) -> Reply {
    permit(&visit)?;
    let form = form(
        &visit,
        visit.params.get("rules").unwrap_or(EXAMPLE),
        visit.params.date("from")?,
        None,
    );
    show_editor(visit, form)
}

pub(crate) async fn start(visit: Visit, body: Body) -> Reply {
    permit(&visit)?;
    let sent = Params::of_form(body).await?;
    let overlay = sent.get("rules").unwrap_or_default().replace("\r\n", "\n");
    let date = sent.date("from")?;
    let book = visit.book(visit.world.rules_version).await?;
    let (status, fault) = match Source::parse("overlay", &overlay)
        .and_then(|source| source.lay_on(&book).map(|_| source))
    {
        Err(report) => (StatusCode::UNPROCESSABLE_ENTITY, report.error),
        Ok(source) => {
            let sql =
                "SELECT extract(epoch FROM $1::text::date::timestamptz) AS at WHERE $1 IS NOT NULL";
            let from = visit
                .store
                .row(sql, &[&date])
                .await?
                .map(|Midnight { at }| at);
            let broker = visit.console.broker.clone();
            let world = visit.world.id.clone();
            let work = async move |progress| {
                let variants = [Variant {
                    label: "the overlay".into(),
                    overlays: vec![source],
                }];
                Ok(Ending::Compared(
                    whatif::compare(&broker, &world, &variants, from, progress).await?,
                ))
            };
            match replays::start(
                &visit,
                Task::WhatIf {
                    overlay: overlay.clone(),
                    from: date.map(String::from),
                },
                work,
            ) {
                Ok(run) => {
                    return Ok(Redirect::to(&visit.address_of("whatif", &run.id)).into_response());
                }
                Err(trouble) => trouble.into_parts(),
            }
        }
    };
    // In the editor again, so that nothing typed is lost.
    let form = form(&visit, &overlay, date, Some(&fault));
    Ok((status, show_editor(visit, form)?).into_response())
}

pub(crate) async fn run(visit: Visit) -> Reply {
    permit(&visit)?;
    let run = replays::find(&visit)?;
    let Task::WhatIf { overlay, from } = &run.order.task else {
        return Err(Trouble::no_page());
    };
    let ending = run.ending.get();
    let result = match ending {
        Some(Ending::Compared(summaries)) => {
            comparison::draw(&visit, &summaries[0], &summaries[1]).await?
        }
        _ => card("Replay", replays::state(&visit, &run)),
    };
    let body = html! {
        div #run data-refresh=[ending.is_none().then_some(500)] { (result) }
        (form(&visit, overlay, from.as_deref(), None))
    };
    let lead = html! { (CAVEAT) " " (replays::origin(&run)) "." };
    visit.show(Page {
        section: "/whatif",
        title: "What-if".into(),
        lead,
        body,
    })
}

fn permit(visit: &Visit) -> Result<(), Trouble> {
    if visit.may_run_what_ifs() {
        Ok(())
    } else {
        Err(Trouble::forbidden("what-if is for analyst and admin keys"))
    }
}

fn show_editor(visit: Visit, form: Markup) -> Reply {
    let runs = visit.console.runs.of(&visit.world.id);
    let rows = runs.iter().filter_map(|run| {
        let Task::WhatIf { overlay, .. } = &run.order.task else {
            return None;
        };
        let link =
            html! { a href=(visit.address_of("whatif", &run.id)) { code { (gist(overlay)) } } };
        Some([link, cell(replays::origin(run)), replays::status(run)])
    });
    let otherwise = empty(
        "No runs yet",
        "A run changes nothing in the world. Its page can be shared until the console restarts.",
    );
    let body = html! { (form) (card("Recent runs", table([Text("Overlay"), ExtraText("Started"), Number("State")], rows, otherwise))) };
    visit.show(Page {
        section: "/whatif",
        title: "What-if".into(),
        lead: cell(CAVEAT),
        body,
    })
}

/// The start of an overlay, on one line and without its comments.
fn gist(overlay: &str) -> String {
    let lines = overlay
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let gist: String = lines
        .flat_map(|line| line.chars().chain([' ']))
        .take(90)
        .collect();
    if gist.is_empty() {
        "no change".into()
    } else {
        gist
    }
}

fn form(visit: &Visit, overlay: &str, from: Option<&str>, fault: Option<&str>) -> Markup {
    let body = html! {
        form.stack method="post" action=(visit.address("/whatif")) {
            @if let Some(fault) = fault { pre #fault.fault role="alert" { (fault) } }
            // A browser drops the line break that follows the tag, and would otherwise drop the overlay's own.
            textarea #rules name="rules" rows="9" aria-label="Overlay, in TOML" spellcheck="false" autocapitalize="off" { "\n" (overlay) }
            div.filters {
                label { span { "In force from (optional)" } input type="date" name="from" value=[from]; }
                button #start-run.primary { "Run" }
            }
        }
    };
    let keys = html! { a.csv href=(visit.address("/rules")) { "See the keys" } };
    card_with(
        "Overlay",
        "TOML, laid on every rule book that this world has had.",
        keys,
        body,
    )
}
