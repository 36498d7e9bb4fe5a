//! What acts on a player just now: buffs, wards, boosts, perks and achievements.

use maud::{Markup, html};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    error::PageError,
    format::{LocalTime, humanize},
    request::PageRequest,
    widgets::{Column::*, badge, card, event_fields, table},
};

#[derive(Deserialize)]
struct Effect {
    kind: String,
    source: String,
    effects: Value,
    until: Option<LocalTime>,
    hits: Option<u64>,
}

/// Nothing for a player who has none.
pub(super) async fn draw(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    let world = request.world.id.as_str();
    let sql = include_str!("../sql/effects.sql");
    let effects: Vec<Effect> = request.db.rows(sql, &[&world, &player]).await?;
    let rows = effects.iter().map(|effect| {
        [
            html! { bdi { (humanize(&effect.source)) } " " (badge("", &effect.kind)) },
            event_fields(&effect.effects),
            effect.end(),
        ]
    });
    let columns = [Text("From"), Text("Effect"), Text("Ends")];
    Ok(html! {
        @if !effects.is_empty() {
            div #effects { (card("Buffs, boosts and perks", table(columns, rows, html! {}))) }
        }
    })
}

impl Effect {
    fn end(&self) -> Markup {
        html! {
            @match (&self.until, self.hits, self.kind.as_str()) {
                (Some(until), ..) => (until),
                (_, Some(1), _) => "after 1 hit",
                (_, Some(hits), _) => { "after " (hits) " hits" },
                (.., "food" | "drink") => "with the night",
                _ => {},
            }
        }
    }
}
