//! `GET /v1/worlds/{world}/feed`: Server-Sent Events, read from the logs only as fast as the reader takes them.

mod bookmark;
mod filter;
mod lane;

use std::{convert::Infallible, sync::Arc, time::Duration};

use aide::{operation::ParamLocation, transform::TransformOperation};
use axum::{
    Extension,
    extract::{Path, State},
    http::HeaderMap,
    response::{IntoResponse, Response, Sse, sse::Event},
};
use futures_util::{StreamExt, stream};
use schemars::{json_schema, schema_for};
use tokio::time::{Instant, sleep};
use tollgate_events::{Service, diagnose::quote};
use tollgate_log::LogError;
use tollgate_protocol::key::Key;

use self::{
    bookmark::Bookmark,
    filter::{Filter, Parameters},
    lane::Lane,
};
use crate::{
    Gateway,
    extract::Query,
    problem::Problem,
    schemas::{events::FeedEvent, operation::Describe},
};

/// Under the idle timeouts of the usual proxies.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// How soon a quiet feed notices that its key is revoked.
const TICK: Duration = Duration::from_secs(1);
/// How much is read ahead of the connection. This bounds what a slow reader holds.
const BATCH_BYTES: usize = 32 * 1024;
/// How many commits are searched before other tasks get a turn.
const BATCH_PAGES: usize = 16;

struct Feed {
    gateway: Arc<Gateway>,
    key: Arc<Key>,
    filter: Filter,
    follows: bool,
    lanes: [Lane; 3],
    sent_at: Instant,
    _counted: Arc<()>,
}

pub(crate) async fn open(
    State(gateway): State<Arc<Gateway>>,
    Extension(key): Extension<Arc<Key>>,
    Path(world): Path<String>,
    Query(pairs): Query<Vec<(String, String)>>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let (world, partition) = gateway.find_world(&world).await?;
    let parameters = Parameters::read(pairs)?;
    let last_seen = headers
        .get("last-event-id")
        .map(|id| String::from_utf8_lossy(id.as_bytes()));
    let from = last_seen
        .as_deref()
        .filter(|id| !id.is_empty())
        .or(parameters.from.as_deref());
    let read = |id: &str| {
        id.parse().map_err(|()| {
            Problem::bad_request(format!(
                "{} is neither a feed's event id nor `start`",
                quote(id)
            ))
        })
    };
    let from: Option<Bookmark> = from.map(read).transpose()?;

    let _counted = gateway.rates.open_feed(&key)?;
    let lane = async |index: usize| {
        let result_log = gateway
            .result_logs
            .of(partition, Service::ALL[index])
            .await?;
        Lane::open(result_log, from.as_ref().map(|bookmark| &bookmark.0[index])).await
    };
    let lanes = tokio::try_join!(lane(0), lane(1), lane(2))?.into();
    let follows = parameters.follow.unwrap_or(true);
    let filter = parameters.into_filter(&world);
    let feed = Feed {
        gateway,
        key,
        filter,
        follows,
        lanes,
        sent_at: Instant::now(),
        _counted,
    };

    // A reader that is cut off before any event resumes from this id.
    let opening = stream::iter([feed.marker("open")]);
    let batches = stream::unfold(Some(feed), async |feed| {
        let mut feed = feed?;
        Some(match feed.next_batch().await {
            Ok(events) => (events, Some(feed)),
            Err(last) => (vec![last], None),
        })
    });
    let events = opening.chain(batches.flat_map(stream::iter));
    let headers = [("cache-control", "no-store"), ("x-accel-buffering", "no")];
    Ok((headers, Sse::new(events.map(Ok::<_, Infallible>))).into_response())
}

pub(crate) fn describe(operation: TransformOperation) -> TransformOperation {
    let description = "The id of the last event, or other block, that was received.";
    let header = json_schema!({ "type": "string", "description": description });
    operation
        .parameters(ParamLocation::Query, schema_for!(Parameters))
        .parameters(
            ParamLocation::Header,
            json_schema!({ "properties": { "Last-Event-ID": header } }),
        )
        .reply::<FeedEvent>(200, "text/event-stream", "Server-Sent Events")
}

impl Feed {
    /// The error is the feed's last block, which says why it ends.
    async fn next_batch(&mut self) -> Result<Vec<Event>, Event> {
        let mut stopping = self.gateway.stopping.clone();
        loop {
            if !self.gateway.control.still_holds(&self.key) {
                return Err(self.marker("the key has been revoked"));
            }
            if *stopping.borrow_and_update() {
                return Err(self.marker("the gateway is stopping"));
            }
            let mut events = Vec::new();
            let has_more = self
                .fill(&mut events)
                .await
                .inspect_err(|error| tracing::warn!("a feed ends: {error}"));
            // Axum's keep-alive is a fixed text, and a heartbeat must carry the current id.
            if events.is_empty() && self.sent_at.elapsed() >= HEARTBEAT {
                events.push(self.marker("still here"));
            }
            // What has been read goes out before an error ends the feed. The error will come again if it lasts.
            if !events.is_empty() {
                self.sent_at = Instant::now();
                return Ok(events);
            }
            if has_more.map_err(|_| self.marker("the logs cannot be read just now"))? {
                tokio::task::yield_now().await;
                continue;
            }
            if !self.follows {
                return Err(self.marker("that is all so far").event("caught_up"));
            }
            let [progression, payout, town] = &mut self.lanes;
            tokio::select! {
                () = progression.changed() => {}
                () = payout.changed() => {}
                () = town.changed() => {}
                _ = stopping.changed() => {}
                () = sleep(TICK) => {}
            }
        }
    }

    /// Adds events in the order of their inputs, as far as each service has come, and says whether there is more.
    async fn fill(&mut self, events: &mut Vec<Event>) -> Result<bool, LogError> {
        let mut is_dry = [false; 3];
        let mut pages = 0;
        let mut bytes = 0;
        while bytes < BATCH_BYTES && pages < BATCH_PAGES {
            let flowing = (0..self.lanes.len()).filter(|index| !is_dry[*index]);
            let Some(index) = flowing.min_by_key(|index| self.lanes[*index].next_input()) else {
                return Ok(false);
            };
            let Some(entry) = self.lanes[index].peek() else {
                is_dry[index] = !self.lanes[index].turn_page().await?;
                pages += 1;
                continue;
            };
            let json = self
                .filter
                .passes(entry)
                .then(|| entry.json().map(String::from))
                .transpose()?;
            self.lanes[index].step();
            if let Some(json) = json {
                bytes += json.len();
                events.push(Event::default().id(self.bookmark().to_string()).data(json));
            }
        }
        Ok(true)
    }

    /// A block with no data, which only moves the reader's id on.
    fn marker(&self, comment: &str) -> Event {
        Event::default()
            .comment(comment)
            .id(self.bookmark().to_string())
    }

    fn bookmark(&self) -> Bookmark {
        Bookmark(self.lanes.each_ref().map(Lane::spot))
    }
}
