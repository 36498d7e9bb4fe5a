//! A gateway's address and token, and the HTTP client that reaches it.

use std::{
    path::Path,
    sync::{Arc, Mutex},
    time::Duration,
};

use reqwest::Url;

use crate::{
    error::{Error, root_cause},
    outbox::lock,
    tls,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Long enough to send a batch, and then hear that it is still in progress.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub struct Gateway {
    pub(crate) http: reqwest::Client,
    pub(crate) url: Url,
    pub(crate) token: Arc<Mutex<String>>,
    pub(crate) patience: Duration,
    /// In place of the timeout of `http`, for a route that takes long.
    pub(crate) timeout: Option<Duration>,
}

impl Gateway {
    pub const DEFAULT_PATIENCE: Duration = Duration::from_secs(60);

    /// For an `https` URL, it trusts the system's authorities.
    pub fn new(url: &str, token: &str) -> Result<Self, Error> {
        Self::with_ca_file(url, token, None)
    }

    /// For an `https` URL, it trusts only the certificates in a PEM file, if one is given.
    pub fn with_ca_file(url: &str, token: &str, ca_file: Option<&Path>) -> Result<Self, Error> {
        let url = Url::parse(url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host());
        let url = url.ok_or_else(|| {
            Error::Refused("the gateway's URL is not like http://host:7480 or https://host".into())
        })?;
        let http = http_client(&url, ca_file)?
            .timeout(REQUEST_TIMEOUT)
            .build()
            .map_err(|error| Error::Refused(root_cause(&error)))?;
        Ok(Self::over(http, url, token))
    }

    /// For a proxy or a client certificate. `http` brings its own TLS and timeouts.
    pub fn over(http: reqwest::Client, url: Url, token: &str) -> Self {
        Self {
            http,
            url,
            token: Arc::new(Mutex::new(token.into())),
            patience: Self::DEFAULT_PATIENCE,
            timeout: None,
        }
    }

    /// Changes the key of this gateway and its clones, from their next request on.
    pub fn set_token(&self, token: &str) {
        *lock(&self.token) = token.into();
    }

    /// How long to go on trying while nothing gets through.
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }
}

/// An HTTP client for `url`, with the trust of [`Gateway::with_ca_file`]. It takes no proxy to loopback.
pub fn http_client(url: &Url, ca_file: Option<&Path>) -> Result<reqwest::ClientBuilder, Error> {
    let trusted = match (url.scheme(), ca_file) {
        ("http", _) => Vec::new(),
        (_, Some(file)) => tls::authorities_in(file)?,
        (_, None) => tls::system_authorities(),
    };
    let http = reqwest::Client::builder()
        .tls_backend_preconfigured(tls::config(trusted))
        .connect_timeout(CONNECT_TIMEOUT);
    let is_loopback = url
        .host_str()
        .is_some_and(|host| host.starts_with("127.") || ["localhost", "[::1]"].contains(&host));
    Ok(if is_loopback { http.no_proxy() } else { http })
}
