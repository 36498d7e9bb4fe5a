//! Finding a player by id or name, or an action by its id.

use axum::response::{IntoResponse, Redirect};
use maud::html;
use serde::Deserialize;
use tollgate_events::Amount;

use super::receipt;
use crate::{
    format::{Local, rounded_beside},
    layout::Page,
    visit::{Reply, Visit},
    widgets::{Column::*, PAGE_ROWS, Paging, Who, card, empty, table},
};

#[derive(Deserialize)]
struct Found {
    #[serde(flatten)]
    who: Who,
    last_seen: Option<Local>,
    balance: Amount,
}

pub(crate) async fn page(visit: Visit) -> Reply {
    let world = &visit.world;
    let sought = visit.params.get("q").unwrap_or_default().trim();
    let paging = Paging::of(&visit.params, "page", PAGE_ROWS)?;
    let mut found: Vec<Found> = visit
        .store
        .rows(
            include_str!("sql/find_players.sql"),
            &[
                &world.id.as_str(),
                &sought,
                &world.currency,
                &paging.limit,
                &paging.offset,
            ],
        )
        .await?;
    let is_event = receipt::exists(&visit, sought).await?;
    let only = match (&found[..], is_event) {
        ([], true) => Some(visit.address_of("actions", sought)),
        ([only], false) if !sought.is_empty() => {
            Some(visit.address_of("players", &only.who.player))
        }
        _ => None,
    };
    if let Some(address) = only.filter(|_| paging.offset == 0) {
        return Ok(Redirect::to(&address).into_response());
    }
    let pager = paging.cut(&visit.params, &mut found);
    let most = found
        .iter()
        .map(|row| row.balance)
        .max()
        .unwrap_or_default();
    let rows = found.iter().map(|row| {
        let seen = html! { @if let Some(at) = &row.last_seen { (at) } };
        [
            row.who.link(&visit),
            html! { code { (row.who.player) } },
            seen,
            rounded_beside(row.balance, most),
        ]
    });
    let otherwise = match sought {
        "" => empty(
            "No players yet",
            "A player comes into being with their first event.",
        ),
        _ => empty(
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
        otherwise,
    );
    let body = html! {
        @if is_event { p.notice { "An event has this id too. " a href=(visit.address_of("actions", sought)) { "Open its receipt" } } }
        (card(if sought.is_empty() { "Seen most recently" } else { "Matches" }, html! { (list) (pager) }))
    };
    let lead = html! {
        @if sought.is_empty() { "Search above by name or id." } @else { "Names and ids that match “" bdi { (sought) } "”." }
    };
    visit.show(Page {
        section: "/players",
        title: "Players".into(),
        lead,
        body,
    })
}
