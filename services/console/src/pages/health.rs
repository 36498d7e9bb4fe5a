//! How far behind each service is, and what the last audits found.

use futures_util::future::join_all;
use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Amount, Service};
use tollgate_host::{
    health::{self, Standing},
    requests,
};
use tollgate_protocol::status::{GATEWAY, HoldUp, PROJECTOR, TOWN_PROJECTOR};

use crate::{
    format::{LocalTime, count, humanize, rounded},
    layout::{Page, render},
    request::{PageRequest, PageResult},
    widgets::{Column::*, badge, card, card_with, cell, empty_state, table, tile},
};

#[derive(Deserialize)]
struct Delay {
    lag_s: Amount,
}

#[derive(Deserialize)]
struct Audit {
    ended_at: LocalTime,
    only_world: Option<String>,
    narrowed: bool,
    payouts: u64,
    mismatches: u64,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let broker = &request.console.broker;
    let partition = request.world.partition;
    let world = request.world.id.as_str();
    let mut names = vec![GATEWAY];
    names.extend(Service::ALL.iter().map(|service| service.as_str()));
    names.extend([PROJECTOR, TOWN_PROJECTOR]);
    let (stored, reports) = tokio::join!(
        health::tip(broker, partition),
        join_all(
            names
                .iter()
                .map(|name| requests::ask_progress(broker, partition, name))
        )
    );
    let delay: Option<Delay> = request
        .db
        .row(
            "SELECT * FROM tollgate.projection_lag WHERE world = $1",
            &[&world],
        )
        .await?;
    let sql =
        "SELECT * FROM audits WHERE coalesce(only_world, $1) = $1 ORDER BY ended_at DESC LIMIT 5";
    let audits: Vec<Audit> = request.db.rows(sql, &[&world]).await?;
    // An audit of one player or period can show that the books are wrong, but not that they are right.
    let sql = "SELECT * FROM audits WHERE coalesce(only_world, $1) = $1
        AND (NOT narrowed OR mismatches > 0) ORDER BY ended_at DESC LIMIT 1";
    let verdict: Option<Audit> = request.db.row(sql, &[&world]).await?;

    let well = reports
        .iter()
        .flatten()
        .filter(|report| report.problem.is_none())
        .count();
    let rows = names.iter().zip(&reports).map(|(name, report)| {
        let state = match report {
            Ok(standing) => state(standing),
            Err(silence) => html! { (badge("bad", "Silent")) small.under { (silence) } },
        };
        let position = report.as_ref().ok().map(|report| report.position);
        let lag = position
            .zip(stored.as_ref().ok())
            .map(|(position, stored)| stored.saturating_sub(position));
        [cell(humanize(name)), state, figure(position), figure(lag)]
    });
    let services = table(
        [
            Text("Service"),
            Text("State"),
            ExtraNumber("Position"),
            Number("Lag"),
        ],
        rows,
        html! {},
    );
    let body = html! {
        div #health data-refresh="3000" {
            dl.tiles {
                (tile(
                    "well",
                    "Services running",
                    format!("{well} of {}", names.len()),
                    format!("on partition {partition}"),
                ))
                @match &stored {
                    Ok(stored) => (tile(
                        "stored",
                        "Events stored",
                        count(*stored),
                        "in the partition's input log",
                    )),
                    Err(error) => (tile("stored", "Events stored", "Unknown", error.to_string())),
                }
                @if let Some(delay) = &delay {
                    (tile(
                        "delay",
                        "Delay to SQL",
                        html! { (rounded(delay.lag_s)) " s" },
                        "of the latest event",
                    ))
                }
                @match &verdict {
                    Some(audit) => (tile(
                        "audit",
                        "Last audit",
                        if audit.mismatches == 0 { "Clean" } else { "Mismatches" },
                        &audit.ended_at,
                    )),
                    None => (tile("audit", "Last audit", "None", "of the whole world")),
                }
            }
            (card_with(
                "Services",
                "Lag is how many stored events a service has yet to answer.",
                html! {},
                services,
            ))
            (card("Audits", audit_list(&request, &audits)))
        }
    };
    let lead = html! { "Whether the services keep up, and whether the books were found true." };
    render(
        request,
        Page {
            section: "/health",
            title: "Health".into(),
            lead,
            body,
        },
    )
}

fn state(standing: &Standing) -> Markup {
    html! {
        @match (&standing.problem, standing.reason) {
            (None, _) => { (badge("good", "Running")) }
            (Some(_), Some(HoldUp::Halted)) => { (badge("bad", "Halted")) }
            (Some(_), Some(HoldUp::CannotStore)) => { (badge("bad", "Cannot store")) }
            (Some(_), _) => { (badge("warn", "Held up")) }
        }
        @if let Some(problem) = &standing.problem { small.under { (problem) } }
        @if let Some(hold) = &standing.clock_hold {
            " " (badge("warn", "Clock held")) small.under { (hold) }
        }
    }
}

fn figure(number: Option<u64>) -> Markup {
    number.map_or(cell("–"), count)
}

fn audit_list(request: &PageRequest, audits: &[Audit]) -> Markup {
    let rows = audits.iter().map(|audit| {
        let scope = html! {
            @if audit.only_world.is_some() { "This world" } @else { "Every world" }
            @if audit.narrowed { small.under { "one player or period" } }
        };
        // An audit of every world has counts from worlds that this key may not see.
        let may_count = audit.only_world.is_some() || request.key.all_worlds;
        let result = match audit.mismatches {
            0 => badge("good", "Clean"),
            found => badge(
                "bad",
                html! { "Mismatches" @if may_count { ": " (count(found)) } },
            ),
        };
        [
            cell(&audit.ended_at),
            scope,
            figure(may_count.then_some(audit.payouts)),
            result,
        ]
    });
    let advice = html! {
        code { "tollgate audit" }
        " replays the logs, checks SQL against them, and leaves its result here."
    };
    table(
        [
            Text("Ended"),
            Text("Of"),
            ExtraNumber("Payouts"),
            Number("Result"),
        ],
        rows,
        empty_state("No audit yet", advice),
    )
}
