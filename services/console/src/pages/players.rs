//! Finding a player by id or name, or an action by its id.

use axum::response::{IntoResponse, Redirect};
use maud::html;
use serde::Deserialize;
use tollgate_events::Amount;

use crate::{
    format::{LocalTime, rounded_beside},
    layout::{Page, render},
    queries::{PlayerRef, sender_of},
    request::{PageRequest, PageResult},
    widgets::{Column::*, Pagination, ROWS_PER_PAGE, card, empty_state, table},
};

#[derive(Deserialize)]
struct PlayerMatch {
    #[serde(flatten)]
    who: PlayerRef,
    last_seen: Option<LocalTime>,
    balance: Amount,
}

pub(crate) async fn page(request: PageRequest) -> PageResult {
    let world = &request.world;
    let search = request.params.get("q").unwrap_or_default().trim();
    let pagination = Pagination::of(&request.params, "page", ROWS_PER_PAGE)?;
    let mut found: Vec<PlayerMatch> = request
        .db
        .rows(
            include_str!("sql/find_players.sql"),
            &[
                &world.id.as_str(),
                &search,
                &world.currency,
                &pagination.limit,
                &pagination.offset,
            ],
        )
        .await?;
    let is_event = sender_of(&request, search).await?.is_some();
    let only = match (&found[..], is_event) {
        ([], true) => Some(request.url_of("actions", search)),
        ([only], false) if !search.is_empty() => Some(request.url_of("players", &only.who.player)),
        _ => None,
    };
    if pagination.offset == 0
        && let Some(url) = only
    {
        return Ok(Redirect::to(&url).into_response());
    }
    let pager = pagination.trim_and_link(&request.params, &mut found);
    let most = found
        .iter()
        .map(|row| row.balance)
        .max()
        .unwrap_or_default();
    let rows = found.iter().map(|row| {
        let seen = html! { @if let Some(at) = &row.last_seen { (at) } };
        [
            row.who.link(&request),
            html! { code { (row.who.player) } },
            seen,
            rounded_beside(row.balance, most),
        ]
    });
    let when_empty = match search {
        "" => empty_state(
            "No players yet",
            "A player comes into being with their first event.",
        ),
        _ => empty_state(
            "Nobody matches",
            "Try a part of a name, the start of a player's id, or the whole id of an action.",
        ),
    };
    let list = table(
        [
            Text("Player"),
            ExtraText("Id"),
            Text("Last seen"),
            Number("Wallet"),
        ],
        rows,
        when_empty,
    );
    let body = html! {
        @if is_event {
            p.notice {
                "An event has this id too. " a href=(request.url_of("actions", search))
                { "Open its receipt" }
            }
        }
        (card(
            if search.is_empty() { "Seen most recently" } else { "Matches" },
            html! { (list) (pager) },
        ))
    };
    let lead = html! {
        @if search.is_empty() {
            "Search above by name or id."
        } @else {
            "Names and ids that match “" bdi { (search) } "”."
        }
    };
    render(
        request,
        Page {
            section: "/players",
            title: "Players".into(),
            lead,
            body,
        },
    )
}
