//! A world's feed, resumed with no gap whenever the connection is lost.

use std::time::Duration;

use reqwest::{Method, Response, StatusCode};
use tokio::time::{Instant, sleep, timeout};

use crate::{Error, Gateway, request::Failed};

/// Three of the gateway's heartbeats.
const MAX_SILENCE: Duration = Duration::from_secs(45);
/// In place of the client's own timeout, which is for requests that end.
const MAX_CONNECTION_AGE: Duration = Duration::from_secs(24 * 3600);
const PAUSE: Duration = Duration::from_millis(250);
/// How the gateway ends a feed that has `follow=false`.
const CAUGHT_UP: &str = ": that is all so far";

pub struct Feed {
    gateway: Gateway,
    world: String,
    response: Option<Response>,
    received: Vec<u8>,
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
            response: None,
            received: Vec::new(),
            last_id: None,
        };
        feed.response = Some(feed.connect().await?);
        Ok(feed)
    }
}

impl Feed {
    /// The next event, as JSON. `None` only with `follow=false`.
    pub async fn next(&mut self) -> Result<Option<String>, Error> {
        loop {
            let Some(end) = self.received.windows(2).position(|pair| pair == b"\n\n") else {
                self.receive().await?;
                continue;
            };
            let block: Vec<_> = self.received.drain(..end + 2).collect();
            let block = String::from_utf8_lossy(&block);
            let field = |name| {
                block
                    .lines()
                    .find_map(|line| line.strip_prefix(name))
                    .map(String::from)
            };
            self.last_id = field("id: ").or(self.last_id.take());
            if let Some(event) = field("data: ") {
                return Ok(Some(event));
            }
            if block.starts_with(CAUGHT_UP) {
                return Ok(None);
            }
        }
    }

    /// Give it as `from` to go on after the last event.
    pub fn last_id(&self) -> Option<&str> {
        self.last_id.as_deref()
    }

    async fn receive(&mut self) -> Result<(), Error> {
        if let Some(response) = &mut self.response
            && let Ok(Ok(Some(chunk))) = timeout(MAX_SILENCE, response.chunk()).await
        {
            self.received.extend_from_slice(&chunk);
            return Ok(());
        }
        // Half a block is sent again.
        self.response = None;
        self.received = Vec::new();
        let lost_at = Instant::now();
        while self.response.is_none() {
            sleep(PAUSE).await;
            match self.connect().await {
                Err(Error::Unavailable(_)) if lost_at.elapsed() < self.gateway.patience => {}
                connected => self.response = Some(connected?),
            }
        }
        Ok(())
    }

    async fn connect(&self) -> Result<Response, Error> {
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
        match sent.map_err(|error| self.gateway.unreached(&error))? {
            response if response.status() == StatusCode::OK => Ok(response),
            response => Err(Failed::of(response, &path).await.into()),
        }
    }
}
