//! Queries that more than one page makes.

use serde::Deserialize;
use tollgate_events::Amount;

use crate::{error::PageError, format::LocalTime, request::PageRequest};

pub(crate) const TOWN_SUMMARIES: &str = "SELECT *,
    (SELECT count(*) FROM tollgate.town_residents AS resident
    WHERE (resident.world, resident.town) = (towns.world, towns.town) AND alive) AS living
    FROM tollgate.towns WHERE world = $1";

#[derive(Deserialize)]
pub(crate) struct TownSummary {
    pub town: String,
    pub level: u64,
    pub power: Amount,
    pub capacity: Amount,
    pub defence: u64,
    pub nights: u64,
    pub living: u64,
    pub fell_by: Option<String>,
}

/// A player in a list.
#[derive(Deserialize)]
pub(crate) struct PlayerRef {
    pub player: String,
    pub name: Option<String>,
    pub sim: Option<bool>,
}

/// When an input was sent, from where, and with what.
#[derive(Deserialize)]
pub(crate) struct Sender {
    pub at: LocalTime,
    pub server: Option<String>,
    pub meta: Option<String>,
}

/// `None` if no input with this id has caused anything.
pub(crate) async fn sender_of(
    request: &PageRequest,
    id: &str,
) -> Result<Option<Sender>, PageError> {
    request
        .db
        .row(
            include_str!("sql/sender.sql"),
            &[&request.world.id.as_str(), &id],
        )
        .await
}
