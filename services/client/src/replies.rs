//! What a game reads back.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Map, Value, value::RawValue};
use tollgate_events::{
    Amount, Id,
    derived::{self, Derived},
};
use tollgate_protocol::answer::Status;

/// What became of an event. A rejected one has a `reason` and a `message`, and the others have an `outcome`.
#[derive(Debug, Clone, Deserialize)]
pub struct Reply {
    pub status: Status,
    pub reason: Option<String>,
    pub message: Option<String>,
    pub outcome: Option<Outcome>,
    /// What it caused, less the clock's strikes and any type that is newer than this crate.
    #[serde(default, deserialize_with = "known_events")]
    pub events: Vec<Derived>,
}

tollgate_events::codes! {
    /// Whether the rules granted a stored event.
    pub enum Outcome {
        Applied = "applied",
        Skipped = "skipped",
        Refused = "refused",
    }
}

#[derive(Deserialize)]
pub(crate) struct Replies {
    pub results: Vec<Reply>,
}

#[derive(Debug, Clone)]
pub struct PlayerState {
    pub balance: Amount,
    pub professions: BTreeMap<Id, Job>,
    /// All of it, as the gateway gave it.
    pub fields: Map<String, Value>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Job {
    pub xp: Amount,
    pub rank: Option<Id>,
}

impl Reply {
    /// The coins that it earned, after tax.
    pub fn paid(&self) -> Amount {
        self.events
            .iter()
            .fold(Amount::ZERO, |sum, event| match &event.body {
                derived::DerivedBody::PayoutIssued(receipt) => sum + receipt.net,
                _ => sum,
            })
    }
}

impl<'de> Deserialize<'de> for PlayerState {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = Map::deserialize(deserializer)?;
        let field = |key| fields.get(key).ok_or_else(|| D::Error::missing_field(key));
        let balance = Amount::deserialize(field("balance")?).map_err(D::Error::custom)?;
        let professions = BTreeMap::deserialize(field("professions")?).map_err(D::Error::custom)?;
        Ok(Self {
            balance,
            professions,
            fields,
        })
    }
}

fn known_events<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Derived>, D::Error> {
    let events = Vec::<Box<RawValue>>::deserialize(deserializer)?;
    Ok(events
        .iter()
        .filter_map(|event| Derived::parse(event.get()).ok())
        .collect())
}
