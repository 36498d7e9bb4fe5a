//! What came of one action, or of any other event, and a check of that against the log.

mod bonuses;
mod effort;
mod waterfall;

use axum::response::{IntoResponse, Redirect};
use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{
    Id, Set,
    derived::{Derived, DerivedBody, Receipt},
    diagnose::quote,
};
use tollgate_payout::explain;
use tollgate_projections::queries::keep_latest_use;

use crate::{
    error::PageError,
    format::{LocalTime, count, exact, humanize, message},
    jobs::{ReplayKind, ReplayOutcome},
    layout::{Page, render},
    queries::{PlayerRef, Sender, sender_of},
    request::{PageRequest, PageResult},
    widgets::{Column::*, badge, card, card_with, event_details, replay, table, tile},
};

/// A midnight can cause an event for every player.
const MAX_EVENTS: usize = 100;

#[derive(Deserialize)]
struct Reversal {
    reversed_id: String,
    at: LocalTime,
    cause: String,
    reason: String,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let (id, sender, mut events) = load_events(&request).await?;
    let who = sending_player(&request, &events).await?;
    let is_reused = keep_latest_use(&mut events);
    let (title, summary) = match &events[0].body {
        DerivedBody::PayoutIssued(receipt) => (
            format!("Receipt for {}", receipt.action),
            Some(receipt_details(&request, receipt).await?),
        ),
        DerivedBody::PayoutSkipped(skip) => {
            let why = refusal_reason(skip.reason.as_str(), &skip.message());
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
                refusal_reason(refusal.reason.as_str(), &refusal.message()),
            )),
        ),
        _ => ("What an event caused".into(), None),
    };
    let others = &events[usize::from(summary.is_some())..];
    let reversals = reversals_of(&request, &events).await?;
    let reversed = Set::from_iter(
        reversals
            .iter()
            .map(|reversal| reversal.reversed_id.as_str()),
    );
    let is_reversed = |event: &Derived| reversed.contains(event.id.to_string().as_str());
    let has_standing_trade = (events.iter())
        .any(|event| matches!(event.body, DerivedBody::TradeMade(_)) && !is_reversed(event));
    let body = html! {
        @if let Some(Reversal { at, cause, reason, .. }) = reversals.first() {
            p #reversed.notice {
                (if has_standing_trade { "Part of this was " } else { "This was " })
                a href=(request.url_of("actions", cause)) { "reversed" }
                " at " (at) ": " bdi { (reason) }
            }
        }
        @if is_reused {
            p.notice { "This id has been used more than once. This is its latest use." }
        }
        @if let Some(summary) = summary { (summary) (effort::draw(&request, &events[0]).await?) }
        @if !others.is_empty() { (caused_events(&request, others, is_reversed)) }
        (verification(&request, &id))
        @if let Some(meta) = &sender.meta {
            (card_with(
                "Meta",
                "The game's own data, as it was sent.",
                html! {},
                html! { pre #meta { (meta) } },
            ))
        }
    };
    let lead = html! {
        code { (id) }
        @if let Some(who) = who { " · " (who.link(&request)) }
        " · " (sender.at)
        @if let Some(server) = &sender.server { " · on " bdi { (server) } }
    };
    render(
        request,
        Page {
            section: "/players",
            title,
            lead,
            body,
        },
    )
}

pub(crate) async fn verify(request: PageRequest) -> PageResult {
    let (action, _, events) = load_events(&request).await?;
    let broker = request.console.broker.clone();
    let url = request.url_of("actions", &action);
    let work = async move |progress| {
        Ok(ReplayOutcome::Verified(
            tollgate_audit::verify(&broker, &events, progress).await?,
        ))
    };
    request.start_replay(ReplayKind::Verify { action }, work)?;
    Ok(Redirect::to(&format!("{url}#verify")).into_response())
}

/// Loads the id in the path, its sender, and the events that it caused, of which there is at least
/// one.
async fn load_events(request: &PageRequest) -> Result<(Id, Sender, Vec<Derived>), PageError> {
    let id = request.path_id("action")?;
    let nothing = || {
        let advice = "some events cause nothing, and the health page shows if SQL lags";
        PageError::not_found(format!(
            "SQL shows nothing that {} caused in this world; {advice}",
            quote(&id)
        ))
    };
    // The sender is looked up first, since `caused_by` scans every event when no input has the id.
    let sender = sender_of(request, &id).await?.ok_or_else(nothing)?;
    let events = request
        .db
        .database()
        .caused_by(&request.world.id, &id)
        .await?;
    if events.is_empty() {
        Err(nothing())
    } else {
        Ok((id, sender, events))
    }
}

async fn sending_player(
    request: &PageRequest,
    events: &[Derived],
) -> Result<Option<PlayerRef>, PageError> {
    let Some(player) = request.db.database().sender_of(events).await? else {
        return Ok(None);
    };
    let sql = "SELECT player, name, sim FROM players WHERE (world, player) = ($1, $2)";
    request
        .db
        .row(sql, &[&request.world.id.as_str(), &player.as_str()])
        .await
}

/// Oldest first.
async fn reversals_of(
    request: &PageRequest,
    events: &[Derived],
) -> Result<Vec<Reversal>, PageError> {
    // A reversal has the player of the event that it undid, and a deal's events have several.
    let players = Vec::from_iter(events.iter().filter_map(|event| event.player.as_deref()));
    let ids = Vec::from_iter(events.iter().map(|event| event.id.to_string()));
    let sql = "SELECT reversed_id, at, cause, reason FROM tollgate.reversals
        WHERE world = $1 AND player = ANY ($2) AND reversed_id::text = ANY ($3) ORDER BY position";
    request
        .db
        .rows(sql, &[&request.world.id.as_str(), &players, &ids])
        .await
}

async fn receipt_details(request: &PageRequest, receipt: &Receipt) -> Result<Markup, PageError> {
    let rules = request.book(receipt.rules_version).await?.payout_rules();
    let rules = rules.map_err(|fault| {
        PageError::unavailable(format!("the receipt's rule book cannot be read: {fault}"))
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
            (tile(
                "net",
                "Net pay",
                exact(receipt.net),
                html! { (receipt.currency) " " bdi { (explain::payee(receipt)) } },
            ))
            (tile("multiplier", "Multiplier", html! {
                "×" data value=(multiplier) title=(multiplier) { (brief) }
            }, html! {
                "under " a href=(request.url(&format!("/rules?version={version}")))
                { "rule book " (version) }
            }))
            (tile(
                "tax",
                "Tax",
                exact(receipt.tax),
                html! { "of " (exact(receipt.gross)) " gross" },
            ))
            (tile("xp", "Job XP", exact(receipt.xp), html! { "as " bdi { (receipt.profession) } }))
        }
        (waterfall::draw(request, receipt, &explain::steps(receipt, &rules)))
        (bonuses::draw(receipt, &rules))
    })
}

fn refusal_reason(reason: &str, why: &str) -> Markup {
    html! {
        p #reason { span title=(reason) { (badge("warn", humanize(reason))) } " " (message(why)) }
    }
}

fn caused_events(
    request: &PageRequest,
    events: &[Derived],
    is_reversed: impl Fn(&Derived) -> bool,
) -> Markup {
    let rows = events.iter().take(MAX_EVENTS).map(|event| {
        let player = event.player.as_ref().map(|id| {
            PlayerRef {
                player: id.to_string(),
                name: None,
                sim: None,
            }
            .link(request)
        });
        [
            html! {
                (humanize(event.body.type_name()))
                @if is_reversed(event) { " " (badge("bad", "reversed")) }
            },
            player.unwrap_or_default(),
            event_details(request, &event.body),
        ]
    });
    let body = html! {
        (table([Text("Event"), ExtraText("Player"), Text("Details")], rows, html! {}))
        @if events.len() > MAX_EVENTS {
            p.muted { "SQL has " (count((events.len() - MAX_EVENTS) as u64)) " more." }
        }
    };
    card("What it caused", body)
}

fn verification(request: &PageRequest, id: &Id) -> Markup {
    let jobs = request.console.jobs.of(&request.world.id);
    let job = jobs
        .iter()
        .find(|job| matches!(&job.spec.kind, ReplayKind::Verify { action } if action == id));
    let is_running = job.is_some_and(|job| job.is_running());
    let button = html! {
        @if !is_running {
            form method="post" action=(request.url_of("actions", id)) {
                button #start-verify.primary { "Verify" }
            }
        }
    };
    let body = html! {
        @if let Some(job) = job {
            @match job.outcome.get() {
                Some(ReplayOutcome::Verified(report)) if report.mismatches == 0 => {
                    p #verified role="status" {
                        (badge("good", "Verified")) " The input log gives exactly this. "
                        small { (replay::origin(job)) }
                    }
                }
                Some(ReplayOutcome::Verified(report)) => {
                    p #mismatch role="alert" {
                        (badge("bad", "Mismatch")) " SQL differs from what the input log gives. "
                        small { (replay::origin(job)) }
                    }
                    pre { @for mismatch in &report.details { (mismatch) "\n" } }
                }
                _ => (replay::state(request, job)),
            }
        }
    };
    let note =
        "Decides the whole world again from its input log, and compares the result with this page.";
    html! {
        div #verify data-refresh=[is_running.then_some(500)] {
            (card_with("Verify against the log", note, button, body))
        }
    }
}
