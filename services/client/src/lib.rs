//! A client for the gateway that batches, keeps order and retries safely.
//!
//! A game uses a [`Sender`]. [`Gateway`] makes single requests and streams files.

mod feed;
mod keys;
mod outbox;
mod publish;
mod replies;
mod request;
mod sender;

pub use feed::Feed;
pub use outbox::Failure;
pub use publish::Published;
pub use replies::{Job, Outcome, PlayerState, Reply};
pub use sender::{NotTaken, Sender, SenderSettings, action};

/// The events that a game sends and gets back, and the gateway's answers to them.
pub mod events {
    pub use tollgate_events::*;
    pub use tollgate_protocol::{answer, status};
}

use std::time::Duration;

use bytes::Bytes;
use reqwest::{Method, Url};
use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep};
use tollgate_events::diagnose::printable;
use tollgate_protocol::{
    answer::{Answers, PartitionPosition},
    status::{PROJECTOR, StackStatus, TOWN_PROJECTOR},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const EVENTS: &[&str] = &["v1", "events"];
const STATUS_POLL: Duration = Duration::from_millis(20);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It may work later.
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    NotFound(String),
    /// The same request will fail again.
    #[error("{0}")]
    Refused(String),
    #[error("cannot read the events: {0}")]
    Read(#[from] std::io::Error),
    #[error(transparent)]
    NotTaken(#[from] NotTaken),
}

#[derive(Clone)]
pub struct Gateway {
    http: reqwest::Client,
    url: Url,
    token: String,
    patience: Duration,
}

impl Gateway {
    pub const DEFAULT_PATIENCE: Duration = Duration::from_secs(60);

    pub fn new(url: &str, token: &str) -> Result<Self, Error> {
        let url = Url::parse(url)
            .ok()
            .filter(|url| url.scheme() == "http" && url.has_host());
        let url = url.ok_or_else(|| {
            Error::Refused("the gateway's URL is not like http://host:7480".into())
        })?;
        let mut http = reqwest::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(REQUEST_TIMEOUT);
        if url
            .host_str()
            .is_some_and(|host| host.starts_with("127.") || ["localhost", "[::1]"].contains(&host))
        {
            http = http.no_proxy();
        }
        let http = http
            .build()
            .map_err(|error| Error::Refused(root_cause(&error)))?;
        Ok(Self::over(http, url, token))
    }

    /// For an `https` URL, or a proxy. This crate brings no TLS, so `http` must, along with its own timeouts.
    pub fn over(http: reqwest::Client, url: Url, token: &str) -> Self {
        Self {
            http,
            url,
            token: token.into(),
            patience: Self::DEFAULT_PATIENCE,
        }
    }

    /// How long to go on trying while nothing gets through.
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Posts a body of events, and sends it again until it is answered. The gateway drops what it has already.
    pub async fn send(&self, body: Bytes) -> Result<Answers, Error> {
        Ok(self.insist(Method::POST, EVENTS, body).await?)
    }

    /// As [`Self::send`], with what the rules made of each event.
    pub async fn send_and_wait(&self, body: Bytes) -> Result<Vec<Reply>, Error> {
        let mut waiting = self.clone();
        waiting.url.query_pairs_mut().append_pair("wait", "true");
        Ok(waiting
            .insist::<replies::Replies>(Method::POST, EVENTS, body)
            .await?
            .results)
    }

    /// One try. Each of `path` is one segment, whatever it holds.
    pub async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, Error> {
        Ok(self.call(Method::GET, path, Bytes::new()).await?)
    }

    /// As [`Self::get`], with a query string.
    pub async fn get_with<T: DeserializeOwned>(
        &self,
        path: &[&str],
        parameters: &[(&str, &str)],
    ) -> Result<T, Error> {
        let mut asking = self.clone();
        asking.url.query_pairs_mut().extend_pairs(parameters);
        asking.get(path).await
    }

    pub async fn status(&self) -> Result<StackStatus, Error> {
        self.get(&["v1", "status"]).await
    }

    /// Returns once all that has been accepted so far, from any sender, shows in SQL.
    pub async fn wait_for_all(&self) -> Result<(), Error> {
        let partitions = self.status().await?.partitions.into_iter();
        let tips = partitions.map(|status| PartitionPosition {
            partition: status.partition,
            position: status.position,
            town: true,
        });
        self.wait_for_sql(&tips.collect::<Vec<_>>()).await
    }

    /// Returns once the results of the inputs up to `positions` show in SQL. It gives up only when they stall.
    pub async fn wait_for_sql(&self, positions: &[PartitionPosition]) -> Result<(), Error> {
        let mut least_left = u64::MAX;
        let mut moved_at = Instant::now();
        loop {
            let hindrance = match self.status().await {
                Ok(status) => {
                    let left = positions
                        .iter()
                        .map(|wanted| left_to_project(&status, *wanted))
                        .sum();
                    if left == 0 {
                        return Ok(());
                    }
                    if left < least_left {
                        least_left = left;
                        moved_at = Instant::now();
                    }
                    let services = status
                        .partitions
                        .into_iter()
                        .flat_map(|partition| partition.services);
                    services
                        .filter_map(|service| service.problem)
                        .next()
                        .unwrap_or("the services have stalled".into())
                }
                Err(Error::Unavailable(cause)) => cause,
                Err(error) => return Err(error),
            };
            if moved_at.elapsed() >= self.patience {
                let hindrance = printable(&hindrance);
                return Err(Error::Unavailable(format!(
                    "the events are stored, but do not show in SQL yet: {hindrance}"
                )));
            }
            sleep(STATUS_POLL).await;
        }
    }
}

fn left_to_project(status: &StackStatus, wanted: PartitionPosition) -> u64 {
    let partition = status
        .partitions
        .iter()
        .filter(|partition| partition.partition == wanted.partition);
    let services = partition.flat_map(|partition| &partition.services);
    let awaited = services.filter(|found| {
        &*found.service == PROJECTOR || (wanted.town && &*found.service == TOWN_PROJECTOR)
    });
    wanted.position.saturating_sub(
        awaited
            .map(|projector| projector.position)
            .min()
            .flatten()
            .unwrap_or(0),
    )
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
