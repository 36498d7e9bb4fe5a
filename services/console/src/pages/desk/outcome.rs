//! How an order's outcome is shown, and the wait for it.

use std::slice;

use maud::{Markup, html};
use tollgate_events::{input::Lot, ledger::Account};
use tollgate_support::{
    order::{MAX_LINES, Outcome, Status},
    trace::Taking,
};

use crate::{
    calls::Call,
    format::{count, humanize, message},
    request::PageRequest,
    widgets::{Column::*, account_link, badge, card, card_with, lots, table},
};

/// The part of a page that renews itself while the gateway works.
pub(super) fn region(is_running: bool, content: Markup) -> Markup {
    html! { div #desk data-refresh=[is_running.then_some(500)] { (content) } }
}

pub(super) fn waiting(call: &Call, what: &str) -> Markup {
    let body = html! {
        div.running {
            progress aria-label="Working" {}
            span { (what) " " (call.started.elapsed().as_secs()) " s so far." }
            noscript { "Reload the page to see whether it has ended." }
        }
    };
    card("Working", body)
}

/// `player` is the one whom the form named.
pub(super) fn verdict(request: &PageRequest, outcome: &Outcome, player: Option<&str>) -> Markup {
    let (tone, words) = match outcome.status {
        Status::Done => ("good", "Done"),
        Status::AlreadyDone => ("", "Done before"),
        Status::AwaitingApproval => ("warn", "Waits for approval"),
        Status::Declined => ("", "Declined"),
        Status::Failed if outcome.is_partly_done() => ("bad", "Not all done"),
        Status::Failed | Status::Preview => ("bad", "Not done"),
    };
    let body = html! {
        div.stack {
            p {
                span #status { (badge(tone, words)) } " "
                @match outcome.status {
                    Status::Done if !outcome.totals.is_empty() => {
                        "It moved " span #totals { (lots(request, &outcome.totals)) } ". "
                    },
                    Status::AlreadyDone => "Nothing was left to do. ",
                    Status::AwaitingApproval => {
                        @if let Some(why) = &outcome.needs_approval { (message(why)) " " }
                        "Nothing has moved yet. "
                    },
                    _ => {},
                }
                span.muted { "The order's id is " code { bdi { (outcome.id) } } "." }
            }
            (failures(request, outcome))
            div.buttons {
                @if let Some(player) = player {
                    a #player.button href=(request.url_of("players", player)) { "Back to the player" }
                }
                @if outcome.status == Status::AwaitingApproval {
                    a.button href=(request.url("/approvals")) { "Approvals" }
                }
                a.button href=(request.url("/staff-log")) { "Staff log" }
            }
        }
    };
    card("Result", body)
}

pub(super) fn failures(request: &PageRequest, outcome: &Outcome) -> Markup {
    html! {
        @for failure in &outcome.failures {
            p.fault role="alert" {
                (badge("bad", humanize(&failure.reason))) " " (message(&failure.message))
                @if !failure.rejected {
                    " " a href=(request.url_of("actions", &failure.event)) { bdi { (failure.event) } }
                }
            }
        }
        (rest(outcome.failures.len(), outcome.failures_count))
    }
}

/// What it takes from each holder, and its first moves.
pub(super) fn moves(request: &PageRequest, outcome: &Outcome) -> Markup {
    let rows = outcome.lines.iter().map(|line| {
        [
            account(request, &line.from),
            account(request, &line.to),
            html! { code.muted { bdi { (line.event) } } },
            (line.lot.as_ref()).map_or(html! { "no coins" }, |own| lot(request, own)),
        ]
    });
    let columns = [
        Text("From"),
        Text("To"),
        ExtraText("Result"),
        Number("Amount"),
    ];
    let lines = html! { div #moves.long { (table(columns, rows, html! {})) } };
    let is_cut = outcome.lines.len() >= MAX_LINES;
    let note = if is_cut {
        "Only the first 200 are listed. The totals cover every move."
    } else {
        ""
    };
    html! {
        @if !outcome.takings.is_empty() {
            (card_with(
                "From those who hold it now",
                "Whoever only passed it on owes nothing.",
                html! {},
                html! {
                    div #takings.long { (takings(request, &outcome.takings, "Gives back")) }
                    (rest(outcome.takings.len(), outcome.takings_count))
                },
            ))
        }
        @if !outcome.lines.is_empty() { (card_with("Moves", note, html! {}, lines)) }
    }
}

pub(super) fn takings(request: &PageRequest, takings: &[Taking], heading: &str) -> Markup {
    let rows = takings.iter().map(|taking| {
        [
            account(request, &taking.from.source()),
            account_link(request, "player", &taking.to),
            lot(request, &taking.lot),
        ]
    });
    table(
        [Text("Holder"), Text("Traced from"), Number(heading)],
        rows,
        html! {},
    )
}

fn account(request: &PageRequest, account: &Account) -> Markup {
    account_link(request, account.kind.as_str(), &account.owner)
}

fn lot(request: &PageRequest, lot: &Lot) -> Markup {
    lots(request, slice::from_ref(lot))
}

fn rest(shown: usize, all: u64) -> Markup {
    let more = all.saturating_sub(shown as u64);
    html! { @if more > 0 { p.muted { "And " (count(more)) " more." } } }
}
