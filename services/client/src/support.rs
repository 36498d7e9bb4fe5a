//! The support desk's routes, for staff's keys.

use bytes::Bytes;
use reqwest::Method;
use serde::{Serialize, de::DeserializeOwned};

use crate::{error::Error, gateway::Gateway, routes::PLAN_TIMEOUT};

impl Gateway {
    /// `path` is what follows `/v1/worlds/{world}`. It tries again while the gateway is away.
    pub async fn support_get<T: DeserializeOwned>(
        &self,
        world: &str,
        path: &[&str],
        parameters: &[(&str, &str)],
    ) -> Result<T, Error> {
        self.support_call(Method::GET, (world, path), parameters, Bytes::new())
            .await
    }

    /// As [`Self::support_get`]. An order's id makes another try harmless.
    pub async fn support_post<T: DeserializeOwned>(
        &self,
        world: &str,
        path: &[&str],
        parameters: &[(&str, &str)],
        body: &impl Serialize,
    ) -> Result<T, Error> {
        let body = tollgate_events::to_json(body).into();
        self.support_call(Method::POST, (world, path), parameters, body)
            .await
    }

    async fn support_call<T: DeserializeOwned>(
        &self,
        method: Method,
        (world, path): (&str, &[&str]),
        parameters: &[(&str, &str)],
        body: Bytes,
    ) -> Result<T, Error> {
        let mut asking = self.clone();
        asking.url.query_pairs_mut().extend_pairs(parameters);
        asking.timeout = Some(PLAN_TIMEOUT);
        let path = [&["v1", "worlds", world], path].concat();
        let called = asking.call_with_retries(method, &path, body).await;
        called.map_err(|failed| match failed.reason.as_deref() {
            Some("not_found") => Error::NotFound(failed.error.to_string()),
            _ => failed.error,
        })
    }
}
