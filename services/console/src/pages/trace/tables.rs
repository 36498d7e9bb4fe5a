//! A trace's accounts and moves, as tables.

use std::cmp::Reverse;

use maud::{Markup, html};
use tollgate_events::{Amount, Id, Set, ledger::Account};
use tollgate_support::trace::{FlowKind, Holding, Trace, honest_sellers};

use crate::{
    csv_table::{CsvCell, CsvTable},
    format::rounded,
    request::PageRequest,
    widgets::{Column::*, account_link, badge, card_with, event_link, lots, table},
};

const MAX_ACCOUNTS: usize = 300;
const MAX_FLOWS: usize = 100;

pub(super) fn holders(request: &PageRequest, trace: &Trace, charge: &[Id]) -> Markup {
    let mut rows = Vec::from_iter(trace.accounts.iter().enumerate());
    rows.sort_by_key(|(_, row)| (row.hop > 0, Reverse((row.charged, row.earned, row.came))));
    rows.truncate(MAX_ACCOUNTS);
    rows.sort_by_key(|(place, _)| *place);
    let spared = Set::from_iter(trace.spared.iter().map(|taking| taking.from.owner.as_str()));
    let excesses = trace
        .flows
        .iter()
        .filter(|flow| flow.kind == FlowKind::Excess);
    let overpaid = Set::from_iter(excesses.map(|flow| &flow.to));
    let honest = honest_sellers(trace);
    let has_several_assets = Set::from_iter(trace.accounts.iter().map(Holding::asset)).len() > 1;
    // An account has one tick box, though it may have several rows.
    let mut offered = Set::default();
    let cells = |(_, row): (usize, &Holding)| {
        let owner = &row.account.owner;
        let is_named = charge.iter().any(|id| id.as_str() == owner);
        let may_be_named = is_named || spared.contains(owner.as_str());
        let has_box = row.earned > Amount::ZERO && may_be_named && offered.insert(owner.clone());
        [
            html! {
                (link(request, &row.account))
                @if row.hop == 0 { " " (badge("accent", "source")) }
                @if overpaid.contains(&row.account) {
                    " " (badge("warn", "overpaid"))
                } @else if honest.contains(&row.account) {
                    " " (badge("good", "fair value"))
                }
                @if has_several_assets { small.under { bdi { (row.asset()) } } }
            },
            html! { (row.hop) },
            amount(row.came + row.earned),
            amount(row.passed_on),
            amount(row.fees),
            amount(row.taken_back),
            amount(row.held),
            amount(row.spent + row.sold),
            html! {
                @if row.charged > Amount::ZERO || !has_box { strong { (amount(row.charged)) } }
                @if has_box {
                    label.trace-tick {
                        input type="checkbox" name="charge" value=(owner) checked[is_named];
                        "Charge " (rounded(row.earned)) span.unseen { " to " (owner) }
                    }
                }
            },
        ]
    };
    let columns = [
        Text("Account"),
        ExtraNumber("Hop"),
        ExtraNumber("Came"),
        ExtraNumber("Passed on"),
        ExtraNumber("Fees"),
        ExtraNumber("Taken back"),
        Number("Holds"),
        Number("Spent or sold"),
        Number("Charged"),
    ];
    let shown = table(columns, rows.into_iter().map(cells), html! {});
    html! {
        (shown)
        @for id in charge.iter().filter(|id| !offered.contains(id.as_str())) {
            input type="hidden" name="charge" value=(id);
        }
        @if trace.accounts.len() > MAX_ACCOUNTS {
            p.muted { "These are the " (MAX_ACCOUNTS) " largest of " (trace.accounts.len()) " rows. The CSV has them all." }
        }
    }
}

pub(super) fn csv(trace: &Trace) -> CsvTable {
    let headings = [
        "kind",
        "account",
        "asset",
        "hop",
        "came",
        "passed_on",
        "held",
        "spent",
        "sold",
        "fees",
        "taken_back",
        "earned",
        "charged",
    ];
    let cells = |row: &Holding| {
        [
            CsvCell::text(row.account.kind),
            CsvCell::text(&row.account.owner),
            CsvCell::text(row.asset()),
            CsvCell::number(row.hop),
            CsvCell::number(row.came),
            CsvCell::number(row.passed_on),
            CsvCell::number(row.held),
            CsvCell::number(row.spent),
            CsvCell::number(row.sold),
            CsvCell::number(row.fees),
            CsvCell::number(row.taken_back),
            CsvCell::number(row.earned),
            CsvCell::number(row.charged),
        ]
    };
    CsvTable::new(headings, trace.accounts.iter().map(cells))
}

pub(super) fn moves(request: &PageRequest, trace: &Trace) -> Markup {
    let rows = trace.flows.iter().take(MAX_FLOWS).map(|flow| {
        [
            link(request, &flow.from),
            link(request, &flow.to),
            lots(request, std::slice::from_ref(&flow.lot)),
            event_link(request, &flow.cause, how(flow.kind)),
        ]
    });
    let mut note = "The sum between each two accounts, with a link to the first event.".to_owned();
    if trace.flows.len() > MAX_FLOWS {
        note += &format!(
            " These are the first {MAX_FLOWS} of {}; the command line lists them all.",
            trace.flows.len()
        );
    }
    let columns = [Text("From"), Text("To"), Text("What"), Text("How")];
    let body = html! { div #moves { (table(columns, rows, html! {})) } };
    card_with("Moves", &note, html! {}, body)
}

pub(super) fn how(kind: FlowKind) -> &'static str {
    match kind {
        FlowKind::Source => "Source",
        FlowKind::Passed => "Passed on",
        FlowKind::Fair => "For fair value",
        FlowKind::Unpriced => "Worth unknown",
        FlowKind::Excess => "Far above its worth",
        FlowKind::Proceeds => "Price of traced items",
        FlowKind::Spent => "Spent",
        FlowKind::Fee => "Fee",
        FlowKind::Reversed => "Reversal",
    }
}

fn link(request: &PageRequest, account: &Account) -> Markup {
    account_link(request, account.kind.as_str(), &account.owner)
}

fn amount(amount: Amount) -> Markup {
    match amount {
        Amount::ZERO => html! { span.muted { "–" } },
        _ => rounded(amount),
    }
}
