//! The gateway's routes, one request each.

use std::time::Duration;

use bytes::Bytes;
use reqwest::Method;
use serde::{Serialize, de::DeserializeOwned};
use tollgate_protocol::{answer::Answers, status::StackStatus};

use crate::{
    error::Error,
    gateway::Gateway,
    replies::{Replies, Reply},
};

pub(crate) const EVENTS_PATH: &[&str] = &["v1", "events"];
/// A plan reads the whole of a partition's logs.
pub(crate) const PLAN_TIMEOUT: Duration = Duration::from_secs(3600);

impl Gateway {
    /// Posts a body of events, and sends it again until it is answered. The gateway drops what it has already.
    pub async fn send(&self, body: Bytes) -> Result<Answers, Error> {
        Ok(self
            .call_with_retries(Method::POST, EVENTS_PATH, body)
            .await?)
    }

    /// As [`Self::send`], with what the rules made of each event.
    pub async fn send_and_wait(&self, body: Bytes) -> Result<Vec<Reply>, Error> {
        let mut waiting = self.clone();
        waiting.url.query_pairs_mut().append_pair("wait", "true");
        Ok(waiting
            .call_with_retries::<Replies>(Method::POST, EVENTS_PATH, body)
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

    /// What reversing the events that `selection` names would undo. Takes a support or an admin key.
    pub async fn plan_reversals<T: DeserializeOwned>(
        &self,
        world: &str,
        selection: &[(&str, &str)],
    ) -> Result<T, Error> {
        self.support_get(world, &["reversals", "plan"], selection)
            .await
    }

    /// Copies `world` into a new one, and asks again for as long as that is in progress.
    pub async fn fork<T: DeserializeOwned>(
        &self,
        world: &str,
        request: &impl Serialize,
    ) -> Result<T, Error> {
        let path = ["v1", "worlds", world, "forks"];
        let body = tollgate_events::to_json(request).into();
        Ok(self.call_with_retries(Method::POST, &path, body).await?)
    }

    pub async fn status(&self) -> Result<StackStatus, Error> {
        self.get(&["v1", "status"]).await
    }

    /// Takes an admin key with all worlds. It is tried once, since the token is shown only once.
    pub async fn create_key<T: DeserializeOwned>(&self, key: &impl Serialize) -> Result<T, Error> {
        Ok(self
            .call(
                Method::POST,
                &["v1", "keys"],
                tollgate_events::to_json(key).into(),
            )
            .await?)
    }

    /// Takes an admin key with all worlds.
    pub async fn revoke_key<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        let revoked = self
            .call(Method::DELETE, &["v1", "keys", name], Bytes::new())
            .await;
        revoked.map_err(|failed| match failed.reason.as_deref() {
            Some("not_found") => Error::NotFound(failed.error.to_string()),
            _ => failed.error,
        })
    }
}
