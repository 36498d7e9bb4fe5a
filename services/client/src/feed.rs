//! A world's feed, resumed with no gap whenever the connection is lost.

use std::time::Duration;

use futures_util::StreamExt;
use reqwest::{Body, Method, StatusCode};
use sse_stream::{Sse, SseStream};
use tokio::time::{Instant, sleep, timeout};

use crate::{error::Error, gateway::Gateway, request::RequestError};

/// Three of the gateway's heartbeats.
const MAX_SILENCE: Duration = Duration::from_secs(45);
/// In place of the client's own timeout, which is for requests that end.
const MAX_CONNECTION_AGE: Duration = Duration::from_secs(24 * 3600);
const RECONNECT_DELAY: Duration = Duration::from_millis(250);
/// The `event` of the last block of a feed that has `follow=false`.
const CAUGHT_UP: &str = "caught_up";

pub struct Feed {
    gateway: Gateway,
    world: String,
    blocks: Option<SseStream<Body>>,
    last_id: Option<String>,
}

impl Gateway {
    /// `parameters` are the route's: `player`, `type`, `from` and `follow`.
    pub async fn feed(&self, world: &str, parameters: &[(&str, &str)]) -> Result<Feed, Error> {
        let mut gateway = self.clone();
        gateway.url.query_pairs_mut().extend_pairs(parameters);
        let mut feed = Feed {
            gateway,
            world: world.into(),
            blocks: None,
            last_id: None,
        };
        feed.blocks = Some(feed.connect().await?);
        Ok(feed)
    }
}

impl Feed {
    /// The next event, as JSON. `None` only with `follow=false`.
    pub async fn next(&mut self) -> Result<Option<String>, Error> {
        loop {
            let Some(block) = self.next_block().await else {
                self.reconnect().await?;
                continue;
            };
            self.last_id = block.id.or(self.last_id.take());
            if block.event.as_deref() == Some(CAUGHT_UP) {
                return Ok(None);
            }
            if block.data.is_some() {
                return Ok(block.data);
            }
        }
    }

    /// Give it as `from` to go on after the last event.
    pub fn last_id(&self) -> Option<&str> {
        self.last_id.as_deref()
    }

    /// `None` when the connection has ended, failed or gone silent.
    async fn next_block(&mut self) -> Option<Sse> {
        let next = self.blocks.as_mut()?.next();
        timeout(MAX_SILENCE, next).await.ok()??.ok()
    }

    async fn reconnect(&mut self) -> Result<(), Error> {
        self.blocks = None;
        let lost_at = Instant::now();
        while self.blocks.is_none() {
            sleep(RECONNECT_DELAY).await;
            match self.connect().await {
                Err(Error::Unavailable(_)) if lost_at.elapsed() < self.gateway.patience => {}
                connected => self.blocks = Some(connected?),
            }
        }
        Ok(())
    }

    async fn connect(&self) -> Result<SseStream<Body>, Error> {
        let path = ["v1", "worlds", &self.world, "feed"];
        let mut request = self
            .gateway
            .request(Method::GET, &path)
            .timeout(MAX_CONNECTION_AGE);
        if let Some(id) = &self.last_id {
            request = request.header("Last-Event-ID", id);
        }
        let silent = |_| Error::Unavailable("the gateway does not answer".into());
        let sent = timeout(MAX_SILENCE, request.send()).await.map_err(silent)?;
        match sent.map_err(|error| self.gateway.connection_error(&error))? {
            response if response.status() == StatusCode::OK => Ok(SseStream::new(response.into())),
            response => Err(RequestError::from_response(response, &path).await.into()),
        }
    }
}
