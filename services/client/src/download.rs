//! A file of any length from one of the support desk's routes.

use std::time::Duration;

use bytes::Bytes;
use reqwest::{Method, Response};

use crate::{
    error::{Error, root_cause},
    gateway::Gateway,
    request::RequestError,
};

/// In place of the client's own timeout. The console gives up on a download sooner than this.
const MAX_TIME: Duration = Duration::from_secs(20 * 60);

pub struct Download(Response);

impl Gateway {
    /// `path` is what follows `/v1/worlds/{world}`.
    pub async fn download(
        &self,
        world: &str,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Download, Error> {
        let path = &[&["v1", "worlds", world], path].concat();
        let mut gateway = self.clone();
        gateway.url.query_pairs_mut().extend_pairs(query);
        let sent = gateway.request(Method::GET, path).timeout(MAX_TIME).send();
        let response = sent.await.map_err(|error| self.connection_error(&error))?;
        if !response.status().is_success() {
            return Err(RequestError::from_response(response, path).await.into());
        }
        Ok(Download(response))
    }
}

impl Download {
    /// The next bytes, or `None` once the file is whole.
    pub async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        self.0.chunk().await.map_err(|error| {
            Error::Unavailable(format!(
                "the download broke off, and the console's log says why: {}",
                root_cause(&error)
            ))
        })
    }
}
