//! Queries that more than one page makes.

use serde::Deserialize;
use serde_json::Value;
use tollgate_events::{Amount, Id, Timestamp};
use tollgate_support::story::Staff;

use crate::{db::epoch, error::PageError, format::LocalTime, request::PageRequest};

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

/// An input: when it was sent, by whom, and with what.
#[derive(Deserialize)]
pub(crate) struct Sender {
    pub at: LocalTime,
    #[serde(deserialize_with = "epoch")]
    pub instant: Timestamp,
    #[serde(deserialize_with = "epoch")]
    pub received_at: Timestamp,
    pub r#type: String,
    pub player: Option<Id>,
    pub key: Option<Id>,
    pub staff: Option<Staff>,
    pub server: Option<Id>,
    pub data: Value,
    pub meta: Option<String>,
}

/// `None` if SQL has no input with this id.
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
