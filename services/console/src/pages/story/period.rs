//! The dates and times that a request names.

use maud::{Markup, html};
use serde::Deserialize;
use tollgate_events::{Timestamp, diagnose::quote};

use crate::{db::epoch, error::PageError, params::Params, request::PageRequest};

/// 0001-01-01 and 9999-01-01, which lie beyond any event.
pub(super) const EARLIEST: Timestamp = Timestamp::from_micros(-62_135_596_800_000_000);
pub(super) const LATEST: Timestamp = Timestamp::from_micros(253_370_764_800_000_000);

/// Both ends are included.
pub(super) struct Period {
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
}

/// Which moment of its day a date stands for.
#[derive(Clone, Copy)]
pub(super) enum Edge {
    First,
    Last,
}

#[derive(Deserialize)]
struct Resolved {
    #[serde(deserialize_with = "epoch")]
    at: Timestamp,
}

impl Period {
    pub(super) async fn of(request: &PageRequest) -> Result<Self, PageError> {
        let from = moment(request, "from", Edge::First).await?;
        let to = moment(request, "to", Edge::Last).await?;
        if from.zip(to).is_some_and(|(from, to)| from > to) {
            return Err(PageError::bad_request("`from` is after `to`"));
        }
        Ok(Self { from, to })
    }
}

/// Reads a date or a time in the world's zone, or a time with an offset.
pub(super) async fn moment(
    request: &PageRequest,
    name: &str,
    edge: Edge,
) -> Result<Option<Timestamp>, PageError> {
    let Some(text) = request.params.get(name) else {
        return Ok(None);
    };
    let parse = |text: &str| {
        let time = text.parse::<Timestamp>().ok();
        // A bare number would be read as Unix seconds, and `2026` is likelier a year.
        time.filter(|time| text.contains(':') && (Timestamp::from_micros(0)..LATEST).contains(time))
    };
    if let Some(time) = parse(text) {
        return Ok(Some(time));
    }
    let (rest, is_whole_day) = match text.len() {
        10 => ("T00:00:00Z", matches!(edge, Edge::Last)),
        16 => (":00Z", false),
        _ => ("Z", false),
    };
    // The clock's reading is carried as if it were in UTC, and Postgres puts it in the world's zone.
    let reading = parse(&format!("{text}{rest}")).ok_or_else(|| {
        PageError::bad_request(format!(
            "`{name}` is a date such as 2026-01-05, or a time such as 2026-01-05T10:30 or \
             2026-01-05T10:30:00Z, from 1970 on, and not {}",
            quote(text)
        ))
    })?;
    let sql = "SELECT extract(epoch FROM CASE WHEN $2 THEN (reading + '1 day')::timestamptz - interval '1 microsecond'
                                              ELSE reading::timestamptz END) AS at
               FROM timezone('UTC', $1) AS reading";
    let reading = tollgate_projections::system_time(reading);
    let found: Option<Resolved> = request.db.row(sql, &[&reading, &is_whole_day]).await?;
    Ok(found.map(|found| found.at))
}

/// The fields `from` and `to`.
pub(super) fn fields(params: &Params) -> Markup {
    html! {
        @for (label, name) in [("From", "from"), ("To", "to")] {
            // A date field would drop a time that came in the address.
            @let kind = if params.date(name).is_ok() { "date" } else { "text" };
            label { span { (label) } input type=(kind) name=(name) value=[params.get(name)]; }
        }
    }
}
