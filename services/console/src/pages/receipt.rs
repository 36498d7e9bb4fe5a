//! What came of one action, or of any other event, and a check of that against the log.

use axum::response::{IntoResponse, Redirect};
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::json;
use tollgate_events::{
    Id,
    derived::{Derived, DerivedBody, Receipt},
    diagnose::quote,
};
use tollgate_payout::explain;
use tollgate_projections::queries::keep_latest_use;

use super::{replays, waterfall};
use crate::{
    format::{Local, count, exact, message, words},
    layout::Page,
    runs::{Ending, Task},
    trouble::Trouble,
    visit::{Reply, Visit},
    widgets::{Column::*, Who, badge, card, card_with, cell, fields, table, tile},
};

/// A midnight can cause an event for every player.
const MAX_EVENTS: usize = 100;

#[derive(Deserialize)]
struct Sender {
    who: Option<Who>,
    at: Local,
    server: Option<String>,
    meta: Option<String>,
}

pub(crate) async fn page(visit: Visit) -> Reply {
    let (id, sender, mut events) = caused(&visit).await?;
    let is_reused = keep_latest_use(&mut events);
    let (title, verdict) = match &events[0].body {
        DerivedBody::PayoutIssued(receipt) => (
            format!("Receipt for {}", receipt.action),
            Some(paid(&visit, receipt).await?),
        ),
        DerivedBody::PayoutSkipped(skip) => {
            let why = turned_down(skip.reason.as_str(), &skip.message);
            (
                format!("Receipt for {}", skip.action),
                Some(card_with(
                    "Not paid",
                    "It stopped before the first step.",
                    html! {},
                    why,
                )),
            )
        }
        DerivedBody::RequestRefused(refusal) => (
            "A refused request".into(),
            Some(card(
                "Refused",
                turned_down(refusal.reason.as_str(), &refusal.message),
            )),
        ),
        _ => ("What an event caused".into(), None),
    };
    let others = &events[usize::from(verdict.is_some())..];
    let body = html! {
        @if is_reused { p.notice { "This id has been used more than once. This is its latest use." } }
        @if let Some(verdict) = verdict { (verdict) }
        @if !others.is_empty() { (consequences(&visit, others)) }
        (verification(&visit, &id))
        @if let Some(meta) = &sender.meta {
            (card_with("Meta", "The game's own data, as it was sent.", html! {}, html! { pre #meta { (meta) } }))
        }
    };
    let lead = html! {
        code { (id) }
        @if let Some(who) = &sender.who { " · " (who.link(&visit)) }
        " · " (sender.at)
        @if let Some(server) = &sender.server { " · on " bdi { (server) } }
    };
    visit.show(Page {
        section: "/players",
        title,
        lead,
        body,
    })
}

pub(crate) async fn verify(visit: Visit) -> Reply {
    let (action, _, events) = caused(&visit).await?;
    let broker = visit.console.broker.clone();
    let address = visit.address_of("actions", &action);
    let work = async move |progress| {
        Ok(Ending::Verified(
            tollgate_audit::verify(&broker, &events, progress).await?,
        ))
    };
    replays::start(&visit, Task::Verify { action }, work)?;
    Ok(Redirect::to(&format!("{address}#verify")).into_response())
}

/// Whether an input with this id has caused anything.
pub(super) async fn exists(visit: &Visit, id: &str) -> Result<bool, Trouble> {
    Ok(sender_of(visit, id).await?.is_some())
}

async fn sender_of(visit: &Visit, id: &str) -> Result<Option<Sender>, Trouble> {
    visit
        .store
        .row(
            include_str!("sql/sender.sql"),
            &[&visit.world.id.as_str(), &id],
        )
        .await
}

/// The id in the path, its sender, and the events that it caused, of which there is at least one.
async fn caused(visit: &Visit) -> Result<(Id, Sender, Vec<Derived>), Trouble> {
    let id = visit.subject("action")?;
    let nothing = || {
        let advice = "the health page shows if it lags";
        Trouble::not_found(format!(
            "SQL shows nothing that {} caused in this world; {advice}",
            quote(&id)
        ))
    };
    // First, since `caused_by` goes on to read every event when an id is no input's.
    let sender = sender_of(visit, &id).await?.ok_or_else(nothing)?;
    let events = visit
        .store
        .caused_by(&visit.world.id, &id, &visit.world.zone)
        .await?;
    if events.is_empty() {
        Err(nothing())
    } else {
        Ok((id, sender, events))
    }
}

async fn paid(visit: &Visit, receipt: &Receipt) -> Result<Markup, Trouble> {
    let rules = visit.book(receipt.rules_version).await?.payout_rules();
    let rules = rules.map_err(|fault| {
        Trouble::unavailable(format!("the receipt's rule book cannot be read: {fault}"))
    })?;
    let multiplier = receipt.multiplier.to_string();
    let version = receipt.rules_version;
    let brief = multiplier
        .parse()
        .map_or(multiplier.clone(), |multiplier: f64| {
            format!("{}", (multiplier * 1e4).round() / 1e4)
        });
    Ok(html! {
        dl.tiles {
            (tile("net", "Net pay", exact(receipt.net), html! { (receipt.currency) " " bdi { (waterfall::payee(receipt)) } }))
            (tile("multiplier", "Multiplier", html! { "×" data value=(multiplier) title=(multiplier) { (brief) } }, html! {
                "under " a href=(visit.address(&format!("/rules?version={version}"))) { "rule book " (version) }
            }))
            (tile("tax", "Tax", exact(receipt.tax), html! { "of " (exact(receipt.gross)) " gross" }))
            (tile("xp", "Job XP", exact(receipt.xp), html! { "as " bdi { (receipt.profession) } }))
        }
        (waterfall::draw(visit, receipt, &explain::steps(receipt, &rules)))
    })
}

fn turned_down(reason: &str, why: &str) -> Markup {
    html! { p #reason { span title=(reason) { (badge("warn", words(reason))) } " " (message(why)) } }
}

fn consequences(visit: &Visit, events: &[Derived]) -> Markup {
    let rows = events.iter().take(MAX_EVENTS).map(|event| {
        let player = event.player.as_ref().map(|id| {
            Who {
                player: id.to_string(),
                name: None,
                sim: None,
            }
            .link(visit)
        });
        [
            cell(words(event.body.type_name())),
            player.unwrap_or_default(),
            fields(&json!(event.body)),
        ]
    });
    let body = html! {
        (table([Text("Event"), ExtraText("Player"), Text("Details")], rows, html! {}))
        @if events.len() > MAX_EVENTS { p.muted { "SQL has " (count((events.len() - MAX_EVENTS) as u64)) " more." } }
    };
    card("What it caused", body)
}

fn verification(visit: &Visit, id: &Id) -> Markup {
    let runs = visit.console.runs.of(&visit.world.id);
    let run = runs
        .iter()
        .find(|run| matches!(&run.order.task, Task::Verify { action } if action == id));
    let is_running = run.is_some_and(|run| run.is_running());
    let button = html! {
        @if !is_running { form method="post" action=(visit.address_of("actions", id)) { button #start-verify.primary { "Verify" } } }
    };
    let body = html! {
        @if let Some(run) = run {
            @match run.ending.get() {
                Some(Ending::Verified(report)) if report.mismatches == 0 => {
                    p #verified role="status" { (badge("good", "Verified")) " The input log gives exactly this. " small { (replays::origin(run)) } }
                }
                Some(Ending::Verified(report)) => {
                    p #mismatch role="alert" { (badge("bad", "Mismatch")) " SQL differs from what the input log gives. " small { (replays::origin(run)) } }
                    pre { @for mismatch in &report.details { (mismatch) "\n" } }
                }
                _ => (replays::state(visit, run)),
            }
        }
    };
    let note =
        "Decides the whole world again from its input log, and compares the result with this page.";
    html! { div #verify data-refresh=[is_running.then_some(500)] { (card_with("Verify against the log", note, button, body)) } }
}
