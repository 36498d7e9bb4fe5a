//! Who did what, to whom and why: the page, and the same as JSON.

use axum::{Json, response::IntoResponse};
use maud::{Markup, html};
use tollgate_support::{
    order::Action,
    staff_log::{DEFAULT_LIMIT, MAX_LIMIT, StaffLine, StaffLog},
};

use super::{forms::desk_url, times::local_times};
use crate::{
    db::SqlParams,
    error::PageError,
    format::{count, humanize},
    layout::{Page, render},
    params::percent_encode,
    request::{PageRequest, PageResult},
    widgets::{Column::*, account_link, badge, card, empty_state, event_link, lots, table},
};

const PLAYERS_SHOWN: usize = 4;
const OF_WORLD: &str = concat!(
    include_str!("matching.sql"),
    include_str!("of_world.sql"),
    include_str!("lines.sql")
);
const OF_PLAYER: &str = concat!(
    include_str!("matching.sql"),
    include_str!("of_player.sql"),
    include_str!("lines.sql")
);

pub(super) async fn json(request: PageRequest) -> PageResult {
    Ok(Json(read(&request).await?).into_response())
}

pub(super) async fn page(request: PageRequest) -> PageResult {
    let StaffLog { lines, next } = read(&request).await?;
    let times = local_times(&request, lines.iter().map(|line| line.at)).await?;
    let rows = lines.iter().zip(&times).map(|(line, at)| {
        let who = html! {
            strong { bdi { (line.key.as_deref().unwrap_or("-")) } }
            @if let Some(second) = &line.approved_by { " " small { "approved by " bdi { (second) } } }
            small.under { (at) }
        };
        let why = html! { bdi { (line.reason.as_deref().unwrap_or_default()) } };
        [
            who,
            what(&request, line),
            whom(&request, line),
            why,
            remedy(&request, line),
        ]
    });
    let params = &request.params;
    let when_empty = empty_state(
        "Nothing here",
        "Each order shows here, with each event that a support key sends.",
    );
    let list = html! {
        div #staff-log { (table([Text("Who"), Text("What"), Text("To whom"), Text("Why"), Number("")], rows, when_empty)) }
        @if next.is_some() || params.get("before").is_some() {
            div.pager {
                span {}
                @if params.get("before").is_some() { a.button href=(params.with(&[("before", "")])) { "Newest" } }
                @if let Some(next) = next {
                    a.button href=(params.with(&[("before", &next.to_string())])) rel="next" { "Older" }
                }
            }
        }
    };
    let filters = [
        ("Key", "key", "text"),
        ("Player", "player", "text"),
        ("From", "from", "date"),
        ("To", "to", "date"),
    ];
    let body = html! {
        form.filters {
            @for (label, name, kind) in filters {
                label { span { (label) } input type=(kind) name=(name) value=[params.get(name)] autocapitalize="off"; }
            }
            button { "Apply" }
            @if request.key.is_staff() { a.button href=(desk_url(&request, Action::Reverse)) { "Reverse…" } }
        }
        (card("Newest first", list))
    };
    let page = Page {
        section: "/staff-log",
        title: "Staff log".into(),
        lead: html! { "Who did what, to whom and why. Times are when the gateway received it." },
        body,
    };
    render(request, page)
}

async fn read(request: &PageRequest) -> Result<StaffLog, PageError> {
    let params = &request.params;
    let limit = params.number("limit")?.unwrap_or(DEFAULT_LIMIT);
    if !(1..=MAX_LIMIT).contains(&limit) {
        return Err(PageError::bad_request(format!(
            "`limit` is from 1 to {MAX_LIMIT}"
        )));
    }
    let from = params.date("from")?;
    let to = params.date("to")?;
    if from.zip(to).is_some_and(|(from, to)| to < from) {
        return Err(PageError::bad_request("the period ends before it starts"));
    }
    let before = params.number("before")?.unwrap_or(i64::MAX);
    let wanted = i64::from(limit) + 1;
    let player = params.get("player");
    let all: &SqlParams = &[
        &request.world.id.as_str(),
        &params.get("key"),
        &from,
        &to,
        &before,
        &wanted,
        &player,
    ];
    let mut lines: Vec<StaffLine> = match player {
        Some(_) => request.db.rows(OF_PLAYER, all).await?,
        None => request.db.rows(OF_WORLD, &all[..6]).await?,
    };
    let has_older = lines.len() > limit as usize;
    lines.truncate(limit as usize);
    let next = lines.last().filter(|_| has_older).map(|line| line.position);
    Ok(StaffLog { lines, next })
}

fn what(request: &PageRequest, line: &StaffLine) -> Markup {
    let name = match line.action.as_str() {
        "ask" => "Ask for approval".into(),
        other => humanize(other),
    };
    html! {
        // Only an event with a player has results, and so a page.
        @if line.players.is_empty() || line.events == 0 || line.action == "ask" { (name) } @else { (event_link(request, &line.event, &name)) }
        @if !line.lots.is_empty() { " " (lots(request, &line.lots)) }
        @if let Some(reason) = &line.refused { " " (badge("bad", format!("refused: {}", reason.replace('_', " ")))) }
        @if line.undone { " " (badge("", "undone")) }
        @if let Some(planned) = line.short_of() {
            " " (badge("warn", "unfinished"))
            small.under {
                (count(line.events)) " of " (count(planned)) " events"
                @if !line.undone { "; send it again to finish" }
                ". Its id is " code { bdi { (line.order) } }
            }
        } @else if line.events > 1 {
            small.under { (count(line.events)) " events" }
        }
        @if let Some(subject) = &line.subject { small.under { bdi { (subject) } } }
    }
}

fn whom(request: &PageRequest, line: &StaffLine) -> Markup {
    html! {
        @for (nth, player) in line.players.iter().take(PLAYERS_SHOWN).enumerate() {
            @if nth > 0 { ", " }
            (account_link(request, "player", player))
        }
        @if line.players.len() > PLAYERS_SHOWN { " and others" }
    }
}

/// The link that takes the line back.
fn remedy(request: &PageRequest, line: &StaffLine) -> Markup {
    let (action, field, id) = match line.action.as_str() {
        _ if !request.key.is_staff() => return html! {},
        _ if line.can_undo => (Action::Undo, "id", &line.order),
        "grant" | "refund" if line.refused.is_none() => (Action::Reverse, "event", &line.event),
        _ => return html! {},
    };
    let url = format!(
        "{}?{field}={}",
        desk_url(request, action),
        percent_encode(id)
    );
    html! { a.csv href=(url) { (humanize(action.as_str())) } }
}
