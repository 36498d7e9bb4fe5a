//! The keys that the control log lists. Of a token, only hashes are kept.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tollgate_events::{Id, Map, Set};
use tollgate_log::Partition;
use tollgate_protocol::key::Key;

use crate::key_history::{Author, KeyChange, KeyChangeKind};

pub const ACCOUNT_PREFIX: &str = "KEY_";
/// The least there is. A token is 192 random bits, which no work factor would add to.
const BCRYPT_COST: u32 = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct Issued {
    pub key: Arc<Key>,
    pub hash: String,
    /// For a key that is a NATS login: the token as bcrypt, the only hash that NATS checks passwords against.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nats_hash: Option<String>,
    /// The hash of the token's [`console_proof`]. Version 0.1 stored none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof_hash: Option<String>,
    /// For a NATS login: how many of each partition's inputs its stream leaves out. Version 0.1 stored none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stream_after: Option<Vec<(Partition, u64)>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<Author>,
}

#[derive(Default)]
pub(crate) struct Keyring {
    by_name: Map<Id, Issued>,
    by_hash: Map<String, Arc<Key>>,
    revoked_hashes: Set<String>,
    history: Vec<KeyChange>,
}

impl Issued {
    /// With its token, which is not kept.
    pub fn with_new_token(key: Key) -> Result<(Self, String), getrandom::Error> {
        let mut secret = [0; 24];
        let mut salt = [0; 16];
        getrandom::fill(&mut secret)?;
        getrandom::fill(&mut salt)?;
        let token = format!("tg_{}", secret.map(|byte| format!("{byte:02x}")).concat());
        let nats_hash = key.nats.then(|| {
            let hashed =
                bcrypt::hash_with_salt(&token, BCRYPT_COST, salt).expect("the cost is in range");
            hashed.format_for_version(bcrypt::Version::TwoA)
        });
        Ok((
            Self {
                nats_hash,
                ..Self::new(key, &token)
            },
            token,
        ))
    }

    /// It differs from that of a revoked key with the same name, whose stream may have other worlds.
    pub fn nats_account(&self) -> String {
        format!("{ACCOUNT_PREFIX}{}_{}", self.key.name, &self.hash[..8])
    }

    pub(crate) fn new(key: Key, token: &str) -> Self {
        Self {
            key: Arc::new(key),
            hash: hash_of(token),
            nats_hash: None,
            stream_after: None,
            author: None,
            proof_hash: Some(hash_of(&console_proof(token))),
        }
    }
}

impl Keyring {
    pub(crate) fn with_token(&self, token: &str) -> Option<&Arc<Key>> {
        self.by_hash.get(&hash_of(token))
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Issued> {
        self.by_name.get(name)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Issued> {
        self.by_name.values()
    }

    /// Whether the token is, or was until it was revoked, some key's.
    pub(crate) fn knows(&self, issued: &Issued) -> bool {
        self.by_hash.contains_key(&issued.hash) || self.revoked_hashes.contains(&issued.hash)
    }

    pub(crate) fn history(&self) -> &[KeyChange] {
        &self.history
    }

    /// It replaces any earlier token of the same key.
    pub(crate) fn issue(&mut self, issued: Issued) {
        // The root key of version 0.1 is stored again with its proof, which changes no token.
        if !self.knows(&issued) {
            let change = KeyChange::new(&issued.key, KeyChangeKind::Issued, issued.author.clone());
            self.history.push(change);
        }
        if let Some(earlier) = self.by_name.insert(issued.key.name.clone(), issued.clone()) {
            self.by_hash.swap_remove(&earlier.hash);
        }
        self.by_hash.insert(issued.hash, issued.key);
    }

    pub(crate) fn revoke(&mut self, name: &Id, author: Option<Author>) {
        if let Some(Issued { hash, key, .. }) = self.by_name.shift_remove(name) {
            let change = KeyChange::new(&key, KeyChangeKind::Revoked, author);
            self.history.push(change);
            self.by_hash.swap_remove(&hash);
            self.revoked_hashes.insert(hash);
        }
    }
}

pub fn hash_of(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_string()
}

/// What a console's pass carries, to show that it was made from the token and not from the hash that a backup has.
pub fn console_proof(token: &str) -> String {
    blake3::Hash::from(blake3::derive_key(
        "tollgate console proof",
        token.as_bytes(),
    ))
    .to_string()
}
