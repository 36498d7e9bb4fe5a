//! What came of one action, or of any other event, and a check of that against the log.

mod bonuses;
mod effort;
mod record;
mod reversals;
mod waterfall;

use axum::response::{IntoResponse, Redirect};
use maud::{Markup, html};
use tollgate_events::{
    Id,
    derived::{Derived, DerivedBody, Receipt},
    diagnose::quote,
};
use tollgate_payout::explain;
use tollgate_projections::queries::keep_latest_use;

pub(crate) use self::record::json;
use self::reversals::Reversals;
use crate::{
    error::PageError,
    format::{count, exact, humanize, message},
    jobs::{ReplayKind, ReplayOutcome},
    layout::{Page, render},
    queries::{PlayerRef, Sender, sender_of},
    request::{PageRequest, PageResult},
    widgets::{
        Column::*, badge, card, card_with, event_details, event_fields, event_link, replay, table,
        tile,
    },
};

/// A midnight can cause an event for every player.
const MAX_EVENTS: usize = 100;

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let (id, sender, mut events) = load_events(&request).await?;
    let who = sending_player(&request, &sender).await?;
    let is_reused = keep_latest_use(&mut events);
    let (title, summary) = match events.first().map(|event| &event.body) {
        Some(DerivedBody::PayoutIssued(receipt)) => (
            format!("Receipt for {}", receipt.action),
            Some(receipt_details(&request, receipt).await?),
        ),
        Some(DerivedBody::PayoutSkipped(skip)) => {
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
        Some(DerivedBody::RequestRefused(refusal)) => (
            "A refused request".into(),
            Some(card(
                "Refused",
                refusal_reason(refusal.reason.as_str(), &refusal.message()),
            )),
        ),
        Some(_) => ("What an event caused".into(), None),
        None => ("An event that caused nothing".into(), None),
    };
    let others = &events[usize::from(summary.is_some())..];
    let reversals = Reversals::of(&request, &events).await?;
    let is_reversed = |event: &Derived| reversals.has(event);
    let has_standing_trade = (events.iter())
        .any(|event| matches!(event.body, DerivedBody::TradeMade(_)) && !is_reversed(event));
    let body = html! {
        (reversals.notices(&request, has_standing_trade))
        (reversals.tools(&request, &id, &events))
        @if is_reused {
            p.notice { "This id has been used more than once. This is its latest use." }
        }
        @if let Some(summary) = summary { (summary) (effort::draw(&request, &events[0]).await?) }
        @if !others.is_empty() { (caused_events(&request, others, is_reversed)) }
        (as_sent(&request, &sender))
        @if !events.is_empty() { (verification(&request, &id)) }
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
        code { bdi { (id) } }
        @if let Some(who) = who { " · " (who.link(&request)) }
        " · " (sender.at)
        @if let Some(key) = &sender.key { " · sent by " bdi #sender { (key) } }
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
    if events.is_empty() {
        return Err(PageError::bad_request(
            "the event caused nothing, so there is nothing to verify",
        ));
    }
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

/// Loads the id in the path, its sender, and the events that it caused.
async fn load_events(request: &PageRequest) -> Result<(Id, Sender, Vec<Derived>), PageError> {
    let id = request.path_id("event")?;
    let sender = sender_of(request, &id).await?.ok_or_else(|| {
        PageError::not_found(format!(
            "this world has no event {} in SQL; the health page shows if SQL lags",
            quote(&id)
        ))
    })?;
    let database = request.db.database();
    let events = database.caused_by(&request.world.id, &id).await?;
    Ok((id, sender, events))
}

async fn sending_player(
    request: &PageRequest,
    sender: &Sender,
) -> Result<Option<PlayerRef>, PageError> {
    let Some(player) = &sender.player else {
        return Ok(None);
    };
    let sql = "SELECT player, name, sim FROM players WHERE (world, player) = ($1, $2)";
    request
        .db
        .row(sql, &[&request.world.id.as_str(), &player.as_str()])
        .await
}

/// An action has no such card, since its receipt says more.
fn as_sent(request: &PageRequest, sender: &Sender) -> Markup {
    let staff = sender.staff.as_ref();
    let body = html! {
        p { code { (sender.r#type) } " " (event_fields(&sender.data)) }
        @if sender.r#type.starts_with("reversal.") && let Some(event) = sender.data["event"].as_str() {
            p { "It is about the event " (event_link(request, event, event)) "." }
        }
        @if let Some(reason) = staff.and_then(|staff| staff.reason.as_ref()) {
            p { "Staff's reason: " bdi { (reason) } }
        }
        @if let Some(key) = staff.and_then(|staff| staff.approved_by.as_ref()) {
            p { "Approved by " bdi { (key) } "." }
        }
    };
    html! { @if !sender.data.is_null() { div #sent { (card("What was sent", body)) } } }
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
