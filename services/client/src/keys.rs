//! Making and revoking keys, which takes an admin key with all worlds.

use bytes::Bytes;
use reqwest::Method;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Gateway};

impl Gateway {
    /// One try, since the token is shown only once.
    pub async fn create_key<T: DeserializeOwned>(&self, key: &impl Serialize) -> Result<T, Error> {
        Ok(self
            .call(
                Method::POST,
                &["v1", "keys"],
                tollgate_events::to_json(key).into(),
            )
            .await?)
    }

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
