//! Everything that a player did, and that was done to them, a page at a time.

mod page;
mod place;

use axum::Json;
use serde::Deserialize;
use serde_json::Value;
use tollgate_events::{Id, Timestamp, diagnose::quote};
use tollgate_projections::system_time;
use tollgate_support::story::{DEFAULT_ENTRIES, Entry, History, Kind, MAX_ENTRIES, Move, Staff};

pub(super) use self::page::page;
use self::place::Place;
use super::{
    period::{EARLIEST, LATEST, Period},
    queries::HISTORY,
    subject::Subject,
};
use crate::{db::epoch, error::PageError, format::LocalTime, params::Params, request::PageRequest};

#[derive(Deserialize)]
struct Row {
    #[serde(deserialize_with = "epoch")]
    at: Timestamp,
    local_at: LocalTime,
    #[serde(deserialize_with = "epoch")]
    received_at: Timestamp,
    source: i32,
    position: i64,
    kind: Kind,
    r#type: String,
    id: Option<String>,
    event: Id,
    request: String,
    sent: Value,
    key: Option<Id>,
    staff: Option<Staff>,
    by: Option<Id>,
    data: Value,
    message: Option<String>,
    moves: Vec<Move>,
    reversed: bool,
}

struct Found {
    entries: Vec<(LocalTime, Entry)>,
    next: Option<String>,
}

pub(super) async fn json(request: PageRequest) -> Result<Json<History>, PageError> {
    (request.params).only(&["from", "to", "kind", "after", "limit"])?;
    let subject = Subject::of(&request).await?;
    let Found { entries, next } = find(&request, &subject.id).await?;
    Ok(Json(History {
        player: subject.id,
        entries: entries.into_iter().map(|(_, entry)| entry).collect(),
        next,
    }))
}

async fn find(request: &PageRequest, player: &Id) -> Result<Found, PageError> {
    let limit = limit(&request.params)?;
    let kinds = kinds(&request.params)?;
    let after = Place::of(&request.params)?;
    let period = Period::of(request).await?;
    let mut rows: Vec<Row> = request
        .db
        .rows(
            &HISTORY,
            &[
                &request.world.id.as_str(),
                &player.as_str(),
                &system_time(period.from.unwrap_or(EARLIEST)),
                &system_time(period.to.unwrap_or(LATEST)),
                &kinds,
                &system_time(after.at),
                &system_time(after.received_at),
                &after.source,
                &after.position,
                &(limit as i64 + 1),
            ],
        )
        .await?;
    let has_more = rows.len() > limit;
    rows.truncate(limit);
    let last = rows.last().filter(|_| has_more);
    Ok(Found {
        next: last.map(|row| row.place().to_string()),
        entries: rows.into_iter().map(|row| row.into_entry(player)).collect(),
    })
}

fn limit(params: &Params) -> Result<usize, PageError> {
    match params.number("limit")?.unwrap_or(DEFAULT_ENTRIES) {
        limit @ 1..=MAX_ENTRIES => Ok(limit as usize),
        _ => Err(PageError::bad_request(format!(
            "`limit` is from 1 to {MAX_ENTRIES}"
        ))),
    }
}

fn kinds(params: &Params) -> Result<Option<Vec<&'static str>>, PageError> {
    let known = || Kind::ALL.iter().map(|kind| kind.as_str());
    let find = |name| {
        known().find(|kind| *kind == name).ok_or_else(|| {
            PageError::bad_request(format!(
                "there is no kind {}; the kinds are {}",
                quote(name),
                Vec::from_iter(known()).join(", ")
            ))
        })
    };
    (params.get("kind"))
        .map(|names| names.split(',').map(find).collect())
        .transpose()
}

impl Row {
    fn place(&self) -> Place {
        Place {
            at: self.at,
            received_at: self.received_at,
            source: self.source,
            position: self.position,
        }
    }

    fn into_entry(self, player: &Id) -> (LocalTime, Entry) {
        let entry = Entry {
            at: self.at,
            kind: self.kind,
            r#type: self.r#type,
            id: self.id,
            event: self.event,
            request: self.request,
            sent: self.sent,
            key: self.key,
            staff: self.staff,
            by: self.by,
            data: self.data,
            message: self.message,
            moves: self.moves,
            counterparties: Vec::new(),
            reversed: self.reversed,
        };
        (self.local_at, entry.seen_by(player))
    }
}
