//! What a game reads back.

use std::collections::BTreeMap;

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error},
};
use serde_json::{Map, Value, value::RawValue};
use tollgate_events::{
    Amount, Id,
    derived::{self, Derived},
};
use tollgate_protocol::answer::Status;

use crate::goods::{Delivery, Escrow, Instance, Order};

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
    /// Counts by item, without what is in escrow.
    pub items: BTreeMap<Id, u64>,
    /// The first 200. [`crate::Sender::instances`] has them all.
    pub instances: Vec<Instance>,
    pub escrow: Escrow,
    pub orders: Vec<Order>,
    /// The oldest 200 that wait.
    pub deliveries: Vec<Delivery>,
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
        Ok(Self {
            balance: field(&fields, "balance")?,
            professions: field(&fields, "professions")?,
            items: field(&fields, "items")?,
            instances: field(&fields, "instances")?,
            escrow: field(&fields, "escrow")?,
            orders: field(&fields, "orders")?,
            deliveries: field(&fields, "deliveries")?,
            fields,
        })
    }
}

fn field<T: DeserializeOwned, E: Error>(
    fields: &Map<String, Value>,
    key: &'static str,
) -> Result<T, E> {
    let value = fields.get(key).ok_or_else(|| E::missing_field(key))?;
    T::deserialize(value).map_err(E::custom)
}

fn known_events<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Derived>, D::Error> {
    let events = Vec::<Box<RawValue>>::deserialize(deserializer)?;
    Ok(events
        .iter()
        .filter_map(|event| Derived::parse(event.get()).ok())
        .collect())
}
