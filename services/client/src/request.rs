//! One request, and when to try it again.

use std::time::Duration;

use bytes::Bytes;
use reqwest::{Method, RequestBuilder, Response, StatusCode, header::RETRY_AFTER};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::time::{Instant, sleep};
use tollgate_events::diagnose::printable;

use crate::{Error, Gateway, root_cause};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const MAX_PAUSE: Duration = Duration::from_secs(1);
const MAX_RETRY_AFTER_S: u64 = 300;

/// An [`Error`], with what the gateway advised.
pub(crate) struct Failed {
    pub error: Error,
    pub reason: Option<String>,
    retry_after: Duration,
}

#[derive(Deserialize)]
struct Problem {
    reason: Option<String>,
    detail: String,
}

impl From<Error> for Failed {
    fn from(error: Error) -> Self {
        Self {
            error,
            reason: None,
            retry_after: Duration::ZERO,
        }
    }
}

impl From<Failed> for Error {
    fn from(failed: Failed) -> Self {
        failed.error
    }
}

impl Gateway {
    /// Makes the same request until it is answered or refused, or patience runs out.
    pub(crate) async fn insist<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        body: Bytes,
    ) -> Result<T, Failed> {
        let began = Instant::now();
        let mut pause = FIRST_PAUSE;
        loop {
            match self.call(method.clone(), path, body.clone()).await {
                Err(Failed {
                    error: Error::Unavailable(cause),
                    retry_after,
                    ..
                }) if began.elapsed() + retry_after < self.patience => {
                    if pause == FIRST_PAUSE {
                        let limit = format!(" for up to {} s", self.patience.as_secs());
                        let limit = if self.patience == Duration::MAX {
                            ""
                        } else {
                            &limit
                        };
                        tracing::warn!("{cause}; trying again{limit}");
                    }
                    // The jitter keeps many game servers from coming back in step.
                    sleep(retry_after + pause * (50 + getrandom::u32().unwrap_or(0) % 50) / 100)
                        .await;
                    pause = MAX_PAUSE.min(pause * 2);
                }
                answered => return answered,
            }
        }
    }

    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        body: Bytes,
    ) -> Result<T, Failed> {
        let response = self
            .request(method, path)
            .body(body)
            .send()
            .await
            .map_err(|error| self.unreached(&error))?;
        if !response.status().is_success() && response.status() != StatusCode::UNPROCESSABLE_ENTITY
        {
            return Err(Failed::of(response, path).await);
        }
        let body = response
            .bytes()
            .await
            .map_err(|error| self.unreached(&error))?;
        let odd = |error| Error::Refused(format!("that is no Tollgate gateway's answer: {error}"));
        Ok(serde_json::from_slice(&body).map_err(odd)?)
    }

    pub(crate) fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.url.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        self.http.request(method, url).bearer_auth(&self.token)
    }

    pub(crate) fn unreached(&self, error: &reqwest::Error) -> Error {
        let origin = self.url.origin().ascii_serialization();
        let message = format!(
            "cannot reach the gateway at {origin}: {}",
            root_cause(error)
        );
        if error.is_builder() {
            Error::Refused(message)
        } else {
            Error::Unavailable(message)
        }
    }
}

impl Failed {
    pub(crate) async fn of(response: Response, path: &[&str]) -> Self {
        let status = response.status();
        let asked_s = response
            .headers()
            .get(RETRY_AFTER)
            .and_then(|seconds| seconds.to_str().ok()?.parse().ok());
        let retry_after = Duration::from_secs(MAX_RETRY_AFTER_S.min(asked_s.unwrap_or(0)));
        let body = response.bytes().await.unwrap_or_default();
        let problem = serde_json::from_slice::<Problem>(&body).ok();
        let detail = problem.as_ref().map(|problem| printable(&problem.detail));
        let said = format!(
            "the gateway answered {status}: {}",
            detail.as_deref().unwrap_or("no more is known")
        );
        let error = match (status, detail) {
            (StatusCode::NOT_FOUND, Some(detail)) if path.get(1) == Some(&"worlds") => {
                Error::NotFound(detail)
            }
            (StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS, _) => {
                Error::Unavailable(said)
            }
            _ if status.is_server_error() => Error::Unavailable(said),
            _ => Error::Refused(said),
        };
        let reason = problem
            .and_then(|problem| problem.reason)
            .or(Some(format!("http_{}", status.as_u16())));
        Self {
            error,
            reason,
            retry_after,
        }
    }
}
