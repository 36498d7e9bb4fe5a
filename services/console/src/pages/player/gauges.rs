//! A player's energy, health, sleep points, worship points and run steps.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::Amount;

use crate::{
    error::PageError,
    format::{rounded, share},
    request::PageRequest,
    widgets::{meter, tile},
};

#[derive(Deserialize)]
struct Gauge {
    id: String,
    label: String,
    held: Amount,
    most: Amount,
}

/// A tile for each that the world's preset has.
pub(super) async fn tiles(request: &PageRequest, player: &str) -> Result<Markup, PageError> {
    let world = request.world.id.as_str();
    let sql = include_str!("../sql/gauges.sql");
    let gauges: Vec<Gauge> = request.db.rows(sql, &[&world, &player]).await?;
    Ok(html! {
        @for Gauge { id, label, held, most } in &gauges {
            (tile(id, label, rounded(*held), html! {
                "of " (rounded(*most)) (meter("good", share(*held, *most)))
            }))
        }
    })
}
