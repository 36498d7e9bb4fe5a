//! What staff can do from a player's page, and what they have done that still holds.

use maud::{Markup, html};
use serde::Deserialize;

use crate::{error::PageError, format::LocalTime, params::percent_encode, request::PageRequest};

/// A freeze or a ban. Who ordered it is absent only where the event had no key.
#[derive(Deserialize)]
pub(super) struct Restriction {
    pub is_ban: bool,
    key: Option<String>,
    reason: Option<String>,
    at: LocalTime,
}

pub(super) async fn restrictions(
    request: &PageRequest,
    player: &str,
    is_frozen: bool,
) -> Result<Vec<Restriction>, PageError> {
    let sql = include_str!("../sql/restrictions.sql");
    request
        .db
        .rows(sql, &[&request.world.id.as_str(), &player, &is_frozen])
        .await
}

pub(super) fn draw(
    request: &PageRequest,
    player: &str,
    is_frozen: bool,
    restrictions: &[Restriction],
) -> Markup {
    let is_banned = restrictions.iter().any(|own| own.is_ban);
    let with_player =
        |page: &str| format!("{}?player={}", request.url(page), percent_encode(player));
    // The ids `.` and `..` are in the query, which must stay last.
    let own_url = request.url_of("players", player);
    let (path, query) = own_url.split_at(own_url.find('?').unwrap_or(own_url.len()));
    let actions = [
        ("refund", "Refund"),
        ("grant", "Grant"),
        if is_frozen {
            ("unfreeze", "Unfreeze")
        } else {
            ("freeze", "Freeze")
        },
        if is_banned {
            ("unban", "Unban")
        } else {
            ("ban", "Ban")
        },
        ("reverse", "Reverse"),
    ];
    html! {
        @for restriction in restrictions {
            p.fault.restriction id=(if restriction.is_ban { "banned" } else { "frozen" }) {
                strong { @if restriction.is_ban { "Banned" } @else { "Frozen" } }
                @if let Some(key) = &restriction.key { " by " bdi { (key) } }
                " on " (restriction.at)
                @if let Some(reason) = &restriction.reason { ": " bdi { (reason) } }
            }
        }
        div.toolbar {
            div.buttons {
                @for (page, name) in [("history", "History"), ("statement", "Statement"), ("export", "Export")] {
                    a.button href={ (path) "/" (page) (query) } { (name) }
                }
                a.button href=(with_player("/trace")) { "Trace" }
                a.button href=(with_player("/staff-log")) { "Staff log" }
            }
            @if request.key.is_staff() {
                div #act.buttons {
                    @for (action, name) in actions {
                        a.button id=(action) href=(with_player(&format!("/desk/{action}"))) { (name) }
                    }
                }
            }
        }
    }
}
