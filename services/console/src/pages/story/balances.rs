//! What a player had at a time.

use std::time::SystemTime;

use axum::Json;
use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Amount, Id, Timestamp};
use tollgate_projections::system_time;
use tollgate_support::story::{Balance, Balances};

use super::{
    period::{Edge, LATEST, moment},
    queries::BALANCES,
    subject::Subject,
};
use crate::{
    error::PageError,
    format::{exact, signed},
    request::{PageRequest, PageResult},
    widgets::{Column::*, card_with, table},
};

pub(super) const LATE_EVENTS: &str = "Changes count in the order that they arrived. One that arrives after a \
    change with a later time counts from that later time, so each balance is one that the wallet really had.";

#[derive(Deserialize)]
pub(super) struct Held {
    /// Which of the times that were asked for, from 1.
    pub nth: usize,
    pub currency: Id,
    pub balance: Amount,
    pub escrow: Amount,
    pub debt: Amount,
    pub late: Amount,
    /// The position of the first change that is not counted.
    pub next: Option<i64>,
}

pub(super) async fn json(request: PageRequest) -> Result<Json<Balances>, PageError> {
    request.params.only(&["at"])?;
    let subject = Subject::of(&request).await?;
    let at = moment(&request, "at", Edge::Last).await?;
    let held = held_at(&request, &subject.id, at.unwrap_or(LATEST)).await?;
    let balances = held.into_iter().map(|held| Balance {
        currency: held.currency,
        balance: held.balance,
        escrow: held.escrow,
        debt: held.debt,
        late: held.late,
    });
    Ok(Json(Balances {
        player: subject.id,
        at,
        shared_wallet: subject.shared_wallet,
        balances: balances.collect(),
    }))
}

pub(super) async fn page(request: PageRequest) -> PageResult {
    let subject = Subject::of(&request).await?;
    let at = moment(&request, "at", Edge::Last).await?;
    let held = held_at(&request, &subject.id, at.unwrap_or(LATEST)).await?;
    let asked = request.params.get("at");
    // The browser's field takes only a date and a time with no offset.
    let is_local = asked.is_none_or(|text| matches!(text.len(), 16 | 19) && !text.ends_with('Z'));
    let filters = subject.filters(html! {
        label.moment {
            span { "At" }
            input type=(if is_local { "datetime-local" } else { "text" }) name="at" step="1" value=[asked];
        }
    });
    let title = asked.map_or("Now".into(), |at| format!("At {}", at.replace('T', " ")));
    let content = html! {
        (subject.shared_wallet_notice(&request))
        (filters)
        div #balances { (card_with(&title, LATE_EVENTS, html! {}, draw(&held))) }
    };
    subject.render(request, "balance", content)
}

async fn held_at(
    request: &PageRequest,
    player: &Id,
    at: Timestamp,
) -> Result<Vec<Held>, PageError> {
    let world = request.world.id.as_str();
    let at = vec![just_after(at)];
    (request.db)
        .rows(&BALANCES, &[&world, &player.as_str(), &at])
        .await
}

/// `balances.sql` counts what is before a time, and a balance includes its own moment.
pub(super) fn just_after(time: Timestamp) -> SystemTime {
    system_time(Timestamp::from_micros(time.micros() + 1))
}

pub(super) fn draw(held: &[Held]) -> Markup {
    let columns = [
        Text("Currency"),
        Number("Wallet"),
        Number("Escrow"),
        Number("Debt"),
    ];
    let rows = held.iter().map(|held| {
        [
            html! { bdi { (held.currency) } },
            exact(held.balance),
            exact(held.escrow),
            exact(held.debt),
        ]
    });
    html! {
        (table(columns, rows, html! {}))
        @for held in held.iter().filter(|held| held.late != Amount::ZERO) {
            p.muted.late {
                "Changes of " (signed(held.late, exact)) " " bdi { (held.currency) }
                " are dated by then, but arrived late and are not counted yet."
            }
        }
    }
}
