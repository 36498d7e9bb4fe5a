//! `GET /v1/worlds/{world}/feed`: Server-Sent Events, read from the logs only as fast as the reader takes them.

mod bookmark;
mod filter;
mod lane;

pub(crate) use filter::Parameters;

use std::{convert::Infallible, fmt::Write, sync::Arc, time::Duration};

use axum::{
    Extension,
    body::Body,
    extract::State,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use tokio::time::{Instant, sleep};
use tollgate_events::{Service, diagnose::quote};
use tollgate_log::LogError;
use tollgate_protocol::key::Key;

use self::{bookmark::Bookmark, filter::Filter, lane::Lane};
use crate::{
    Gateway,
    problem::Problem,
    reads::{self, Segments},
};

pub(crate) const MEDIA_TYPE: &str = "text/event-stream";
/// Under the idle timeouts of the usual proxies.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// How soon a quiet feed notices that its key is revoked.
const TICK: Duration = Duration::from_secs(1);
const BLOCK_BYTES: usize = 32 * 1024;
const BLOCK_PAGES: usize = 16;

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
    path: Segments<String>,
    pairs: reads::Parameters<Vec<(String, String)>>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let (world, partition) = gateway.find_world(&path?).await?;
    let parameters = Parameters::read(pairs?.0)?;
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

    // With this, a reader who is cut off before any event still resumes from where they began.
    let opening = stream::iter([feed.remark("open")]);
    let blocks = stream::unfold(Some(feed), async |feed| {
        let mut feed = feed?;
        Some(match feed.next_block().await {
            Ok(block) => (block, Some(feed)),
            Err(why) => (feed.remark(why), None),
        })
    });
    let headers = [
        (header::CONTENT_TYPE.as_str(), MEDIA_TYPE),
        ("cache-control", "no-store"),
        ("x-accel-buffering", "no"),
    ];
    Ok((
        headers,
        Body::from_stream(opening.chain(blocks).map(Ok::<_, Infallible>)),
    )
        .into_response())
}

impl Feed {
    /// The error says why the feed ends.
    async fn next_block(&mut self) -> Result<String, &'static str> {
        let mut stopping = self.gateway.stopping.clone();
        loop {
            if !self.gateway.control.still_holds(&self.key) {
                return Err("the key has been revoked");
            }
            if *stopping.borrow_and_update() {
                return Err("the gateway is stopping");
            }
            let mut block = String::new();
            let has_more = self
                .fill(&mut block)
                .await
                .inspect_err(|error| tracing::warn!("a feed ends: {error}"));
            if block.is_empty() && self.sent_at.elapsed() >= HEARTBEAT {
                block = self.remark("still here");
            }
            // What has been read goes out before an error ends the feed. The error will come again if it lasts.
            if !block.is_empty() {
                self.sent_at = Instant::now();
                return Ok(block);
            }
            if has_more.map_err(|_| "the logs cannot be read just now")? {
                tokio::task::yield_now().await;
                continue;
            }
            if !self.follows {
                return Err("that is all so far");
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
    async fn fill(&mut self, block: &mut String) -> Result<bool, LogError> {
        let mut is_dry = [false; 3];
        let mut pages = 0;
        while block.len() < BLOCK_BYTES && pages < BLOCK_PAGES {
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
                let _ = write!(block, "id: {}\ndata: {json}\n\n", self.bookmark());
            }
        }
        Ok(true)
    }

    /// A block with no event, which only moves the reader's id on.
    fn remark(&self, text: &str) -> String {
        format!(": {text}\nid: {}\n\n", self.bookmark())
    }

    fn bookmark(&self) -> Bookmark {
        Bookmark(self.lanes.each_ref().map(Lane::spot))
    }
}
