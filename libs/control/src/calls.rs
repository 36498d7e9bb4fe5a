//! An HTTP request that the console makes of a gateway over NATS, as one of the keys.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tollgate_events::Id;
use tollgate_protocol::key::Key;

use crate::Control;

#[derive(Serialize, Deserialize)]
pub struct Call {
    key: Id,
    /// The hash of the key's token, which only those who can read the control log have.
    proof: String,
    pub method: String,
    /// With any query.
    pub path: String,
    pub body: Option<Box<RawValue>>,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub status: u16,
    pub body: Box<RawValue>,
}

impl Call {
    /// `None` if the key has been revoked.
    pub fn new(
        control: &Control,
        key: &Key,
        method: &str,
        path: &str,
        body: Option<Box<RawValue>>,
    ) -> Option<Self> {
        Some(Self {
            key: key.name.clone(),
            proof: control.key_named(vouching_for(&key.name))?.hash,
            method: method.into(),
            path: path.into(),
            body,
        })
    }

    pub fn caller(&self, control: &Control) -> Option<Arc<Key>> {
        let issued = control.key_named(vouching_for(&self.key))?;
        let is_proved = crate::keys::hash_of(&issued.hash) == crate::keys::hash_of(&self.proof);
        is_proved.then(|| match self.key.as_str() {
            Key::WATCHER => Arc::new(Key::watcher()),
            _ => issued.key,
        })
    }
}

/// The watcher has no token of its own.
fn vouching_for(key: &str) -> &str {
    if key == Key::WATCHER { Key::ROOT } else { key }
}
