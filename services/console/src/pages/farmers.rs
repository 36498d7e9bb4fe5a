//! Players who show a sign of cheating, with the evidence.

use maud::{Markup, html};
use tollgate_support::suspects::{Sign, Suspect};

use super::suspects;
use crate::{
    csv_table::{CsvCell, CsvTable},
    format::{count, humanize},
    layout::{Page, render},
    params::percent_encode,
    queries::PlayerRef,
    request::{PageRequest, PageResult},
    widgets::{Pagination, ROWS_PER_PAGE, badge, card_with, empty_state, sims_filter},
};

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let pagination = Pagination::of(&request.params, "page", ROWS_PER_PAGE)?;
    let mut suspects = suspects::list(&request, pagination.limit, pagination.offset).await?;
    let pager = pagination.trim_and_link(&request.params, &mut suspects);
    let list = html! {
        @if suspects.is_empty() {
            (empty_state("Nobody looks like a farmer", "A player is listed once one of the signs reaches its limit."))
        } @else {
            ul.suspects { @for suspect in &suspects { (entry(&request, suspect)) } }
        }
        (pager)
    };
    let downloads = html! {
        div.suspect-downloads {
            span { "Counts " (request.csv_link("farmers", "Counts", || counts_csv(&suspects))) }
            span { "Evidence " (request.csv_link("evidence", "Evidence", || evidence_csv(&suspects))) }
        }
    };
    let note = "Those with the most signs of cheating come first.";
    let body = html! {
        form.filters { (sims_filter(&request.params)) button { "Apply" } }
        div #suspects { (card_with("Suspects", note, downloads, list)) }
    };
    let lead = html! { "A reason to look at a player's history, and not a verdict." };
    render(
        request,
        Page {
            section: "/farmers",
            title: "Suspected farmers".into(),
            lead,
            body,
        },
    )
}

fn entry(request: &PageRequest, suspect: &Suspect) -> Markup {
    let player = suspect.player.as_str();
    let who = PlayerRef {
        player: player.into(),
        name: suspect.name.clone(),
        sim: Some(suspect.sim),
    };
    // The address of a player called `.` or `..` has a query.
    let address = request.url_of("players", player);
    let history = match address.split_once('?') {
        Some((path, query)) => format!("{path}/history?{query}"),
        None => format!("{address}/history"),
    };
    let trace = request.url(&format!("/trace?player={}", percent_encode(player)));
    html! {
        li {
            div.suspect {
                div {
                    (who.link(request))
                    @if suspect.banned { " " (badge("bad", "banned")) }
                    @if suspect.frozen { " " (badge("bad", "frozen")) }
                }
                small { (count(suspect.actions)) " actions" }
                div { a href=(history) { "History" } " · " a href=(trace) { "Trace" } }
            }
            dl { @for sign in &suspect.evidence { (evidence(request, sign)) } }
        }
    }
}

fn evidence(request: &PageRequest, sign: &Sign) -> Markup {
    html! {
        dt { (humanize(sign.label())) }
        dd {
            bdi { (sign.message) }
            @for (nth, player) in sign.players().enumerate() {
                @if nth == 0 { " See " } @else { ", " }
                a href=(request.url_of("players", player)) { bdi { (player.as_str()) } }
            }
            @if sign.players().next().is_some() { "." }
        }
    }
}

fn counts_csv(suspects: &[Suspect]) -> CsvTable {
    let row = |row: &Suspect| {
        let [actions, afk, placed, same] =
            [row.actions, row.afk, row.placed, row.same_block].map(CsvCell::number);
        [
            CsvCell::text(&row.player),
            CsvCell::text(row.name.as_deref().unwrap_or_default()),
            actions,
            afk,
            placed,
            same,
            CsvCell::number(row.share),
        ]
    };
    let headings = [
        "player",
        "name",
        "actions",
        "afk",
        "placed",
        "same_block",
        "share",
    ];
    CsvTable::new(headings, suspects.iter().map(row))
}

fn evidence_csv(suspects: &[Suspect]) -> CsvTable {
    let rows = suspects.iter().flat_map(|suspect| {
        suspect.evidence.iter().map(|sign| {
            [
                CsvCell::text(&suspect.player),
                CsvCell::text(sign.label()),
                CsvCell::number(sign.figure),
                CsvCell::number(sign.limit),
                CsvCell::text(&sign.message),
            ]
        })
    });
    CsvTable::new(["player", "sign", "figure", "limit", "message"], rows)
}
