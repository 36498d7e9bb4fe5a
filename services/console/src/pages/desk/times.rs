//! Times that come from the gateway, in the world's zone.

use serde::Deserialize;
use tollgate_events::Timestamp;

use crate::{error::PageError, format::LocalTime, request::PageRequest};

#[derive(Deserialize)]
struct Row {
    at: LocalTime,
}

pub(super) async fn local_times(
    request: &PageRequest,
    times: impl Iterator<Item = Timestamp>,
) -> Result<Vec<LocalTime>, PageError> {
    let times = Vec::from_iter(times.map(|time| time.to_string()));
    let sql = "SELECT at FROM unnest($1::timestamptz[]) WITH ORDINALITY AS given (at, place) ORDER BY place";
    let rows: Vec<Row> = request.db.rows(sql, &[&times]).await?;
    Ok(rows.into_iter().map(|row| row.at).collect())
}
