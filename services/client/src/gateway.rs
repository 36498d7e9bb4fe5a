//! A gateway's address and token, and the HTTP client that reaches it.

use std::time::Duration;

use reqwest::Url;

use crate::error::{Error, root_cause};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Gateway {
    pub(crate) http: reqwest::Client,
    pub(crate) url: Url,
    pub(crate) token: String,
    pub(crate) patience: Duration,
    /// In place of the timeout of `http`, for a route that takes long.
    pub(crate) timeout: Option<Duration>,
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
            timeout: None,
        }
    }

    /// How long to go on trying while nothing gets through.
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }
}
