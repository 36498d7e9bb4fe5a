//! Where an event's, a player's or a key's coins and items went, and who would be charged.

mod feed;
mod graph;
mod layout;
mod sources;
mod tables;

use axum::{Router, http::Method, routing::get};
use maud::{Markup, html};
use serde::Deserialize;
use tollgate_engine::reversal::plan::Selection;
use tollgate_events::{Amount, Id, Map, Role, Set, Timestamp, diagnose::quote, input::Lot};
use tollgate_support::{
    order::MAX_CHARGED,
    trace::{Taking, Trace},
};

use crate::{
    db::epoch,
    error::PageError,
    format::{message, rounded},
    layout::{Page, render},
    params::percent_encode,
    request::{PageRequest, PageResult},
    state::Console,
    widgets::{card_with, empty_state, event_link, tile},
};

/// The most currencies and items that a headline figure lists.
const MAX_IN_TILE: usize = 3;

pub(crate) fn routes() -> Router<Console> {
    Router::new().route("/console/{world}/trace", get(page))
}

async fn page(request: PageRequest) -> PageResult {
    let selection = Selection {
        id: id_of(&request, "event")?,
        player: id_of(&request, "player")?,
        key: id_of(&request, "key")?,
        from: time_of(&request, "from").await?,
        to: time_of(&request, "to").await?,
        before: None,
    };
    let charge = named(&request)?;
    let found = if selection.id.is_none() && selection.player.is_none() && selection.key.is_none() {
        empty_state(
            "Nothing is chosen",
            "Give an event's id, a player or a key.",
        )
    } else {
        let (trace, is_from_the_logs) = find(&request, &selection, &charge).await?;
        match trace.accounts.is_empty() {
            true => nothing(&request, is_from_the_logs),
            false => report(&request, &trace, &selection, &charge),
        }
    };
    let page = Page {
        section: "/players",
        title: "Trace".into(),
        lead: html! {
            @if let Some(id) = &selection.id {
                "What " (event_link(&request, id, id)) " paid, and where it went. "
            }
            "Traced coins and items leave an account before its own."
        },
        body: html! { (filters(&request)) (found) },
    };
    render(request, page)
}

/// Also gives whether it came from the logs.
async fn find(
    request: &PageRequest,
    selection: &Selection,
    charge: &[Id],
) -> Result<(Trace, bool), PageError> {
    if request.params.get("logs") != Some("true")
        && let Some(trace) = feed::trace(request, selection, charge).await?
    {
        return Ok((trace, false));
    }
    let query = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(fields(selection, "id"))
        .extend_pairs(charge.iter().map(|id| ("charge", id.as_str())))
        .finish();
    let path = format!(
        "/v1/worlds/{}/trace?{query}",
        percent_encode(&request.world.id)
    );
    let gateway = &request.console.gateway;
    Ok((
        gateway.call(&request.key, Method::GET, &path, None).await?,
        true,
    ))
}

/// The selection as a query's fields, with `id` as the name of the event's.
fn fields(
    selection: &Selection,
    id: &'static str,
) -> impl Iterator<Item = (&'static str, String)> + use<> {
    let given = [
        (id, selection.id.as_ref().map(Id::to_string)),
        ("player", selection.player.as_ref().map(Id::to_string)),
        ("key", selection.key.as_ref().map(Id::to_string)),
        ("from", selection.from.map(|from| from.to_string())),
        ("to", selection.to.map(|to| to.to_string())),
    ];
    given
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
}

fn parse_id(name: &str, text: &str) -> Result<Id, PageError> {
    text.parse()
        .map_err(|fault| PageError::bad_request(format!("{name}: {fault}")))
}

fn id_of(request: &PageRequest, name: &str) -> Result<Option<Id>, PageError> {
    request
        .params
        .get(name)
        .map(|text| parse_id(name, text))
        .transpose()
}

fn named(request: &PageRequest) -> Result<Vec<Id>, PageError> {
    let named = request
        .params
        .all("charge")
        .map(|text| parse_id("charge", text));
    let named = named.collect::<Result<Set<_>, _>>()?;
    match named.len() {
        0..=MAX_CHARGED => Ok(Vec::from_iter(named)),
        _ => Err(PageError::bad_request(format!(
            "`charge` names {MAX_CHARGED} accounts at most"
        ))),
    }
}

/// A date means its start in the world's zone.
async fn time_of(request: &PageRequest, name: &str) -> Result<Option<Timestamp>, PageError> {
    #[derive(Deserialize)]
    struct Start {
        #[serde(deserialize_with = "epoch")]
        at: Timestamp,
    }
    let Some(text) = request.params.get(name) else {
        return Ok(None);
    };
    if let Ok(time) = text.parse() {
        return Ok(Some(time));
    }
    let date = request.params.date(name).map_err(|_| {
        PageError::bad_request(format!(
            "`{name}` is a date or a time such as 2026-01-05T09:00:00Z, and not {}",
            quote(text)
        ))
    })?;
    let sql = "SELECT extract(epoch FROM $1::date::timestamptz) AS at";
    let start: Option<Start> = request.db.row(sql, &[&date]).await?;
    Ok(start.map(|start| start.at))
}

fn filters(request: &PageRequest) -> Markup {
    let fields = [
        ("Event", "event", "Its id"),
        ("Player", "player", ""),
        ("Key", "key", ""),
        ("From", "from", "2026-01-05"),
        ("Before", "to", "2026-01-06"),
    ];
    html! {
        form.filters.trace-filters {
            @for (label, name, hint) in fields {
                label { span { (label) } input name=(name) placeholder=(hint) value=[request.params.get(name)]; }
            }
            button { "Trace" }
        }
    }
}

fn nothing(request: &PageRequest, is_from_the_logs: bool) -> Markup {
    let advice = html! {
        "Nothing that matches paid coins or items to a player or a group."
        @if !is_from_the_logs {
            " For a derived event's id, such as a trade's, or an event that SQL does not have yet, "
            a href=(request.params.with(&[("logs", "true")])) { "read the logs" } ", which takes longer."
        }
    };
    empty_state("Nothing to follow", advice)
}

fn report(request: &PageRequest, trace: &Trace, selection: &Selection, charge: &[Id]) -> Markup {
    let may_act = matches!(request.key.role, Role::Support | Role::Admin);
    let accounts = Set::from_iter(trace.accounts.iter().map(|row| &row.account));
    let hops = trace
        .accounts
        .iter()
        .map(|row| row.hop)
        .max()
        .unwrap_or_default();
    let holders = html! {
        form #holders.trace-holders {
            @for (name, value) in fields(selection, "event") {
                input type="hidden" name=(name) value=(value);
            }
            @if let Some(logs) = request.params.get("logs") {
                input type="hidden" name="logs" value=(logs);
            }
            div.trace-actions {
                @if may_act {
                    button #claw-back.primary formaction=(request.url("/desk/reverse")) name="follow" value="true" {
                        "Claw back"
                    }
                }
                @if !(trace.spared.is_empty() && charge.is_empty()) {
                    button #update { "Trace again with these ticked" }
                }
                @if may_act { small { "You see a preview before anything is taken." } }
            }
            (tables::holders(request, trace, charge))
        }
    };
    let about_holders = "Whoever holds or has spent them is charged. Whoever gave fair value is charged only if you tick them.";
    let download = request.csv_link("holders", "Accounts", || tables::csv(trace));
    html! {
        dl.tiles {
            (tile("traced", "Traced", sums(trace.sources.iter()), "What the sources paid"))
            (tile("charged", "Charged to others", taken(&trace.takings), "Its reversal takes the rest"))
            (tile("spared", "With fair sellers", taken(&trace.spared), "Not charged to them"))
            (tile("reached", "Accounts", accounts.len(), html! { (hops) @if hops == 1 { " hop" } @else { " hops" } " deep" }))
        }
        @for note in &trace.notes {
            p.notice { (message(note.trim_end_matches('.'))) }
        }
        (card_with("Where it went", "Each row is one hop further from the source.", html! {}, graph::draw(request, trace)))
        (card_with("Accounts", about_holders, download, holders))
        (tables::moves(request, trace))
    }
}

fn taken(takings: &[Taking]) -> Markup {
    sums(takings.iter().map(|taking| &taking.lot))
}

fn sums<'a>(lots: impl Iterator<Item = &'a Lot>) -> Markup {
    let mut sums = Map::<&Id, Amount>::default();
    for lot in lots {
        if let Some(asset) = lot.currency.as_ref().or(lot.item.as_ref()) {
            *sums.entry(asset).or_default() += lot.amount;
        }
    }
    html! {
        @if sums.is_empty() { "None" }
        @for (asset, amount) in sums.iter().take(MAX_IN_TILE) {
            span.under { (rounded(*amount)) " " small { bdi { (asset) } } }
        }
        @if sums.len() > MAX_IN_TILE { small { "and " (sums.len() - MAX_IN_TILE) " more" } }
    }
}
