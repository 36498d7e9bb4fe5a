//! What lets a service's state go into a snapshot, whose binary form has no field names to leave out.

use std::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::value::RawValue;

use super::Impossible;
use crate::{
    diagnose::{Fault, quote},
    input::Record,
};

/// A service's part of a rule book.
pub trait PartOfBook: Sized {
    fn read(book: &str) -> Result<Self, Fault>;
}

/// Rules, with the whole book that they were read from. A snapshot holds only the book.
pub struct InForce<R> {
    rules: R,
    book: Box<RawValue>,
}

impl<R> InForce<R> {
    pub fn book(&self) -> &RawValue {
        &self.book
    }
}

impl<R> Deref for InForce<R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.rules
    }
}

impl Record {
    /// A service's part of the book that this record puts in force.
    pub fn rules<R: PartOfBook>(&self) -> Result<InForce<R>, Impossible> {
        let id = quote(&self.event.id);
        let book = self.book.clone().ok_or_else(|| Impossible(format!("event {id} has no rule book")))?;
        let unreadable = |fault| Impossible(format!("the rule book of event {id}: {fault}"));
        Ok(InForce { rules: R::read(book.get()).map_err(unreadable)?, book })
    }
}

impl<R> Serialize for InForce<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        as_json::serialize(&self.book, serializer)
    }
}

impl<'de, R: PartOfBook> Deserialize<'de> for InForce<R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let book: Box<RawValue> = as_json::deserialize(deserializer)?;
        Ok(Self { rules: R::read(book.get()).map_err(D::Error::custom)?, book })
    }
}

/// For `#[serde(with)]` on state that holds an event's own data, which leaves out fields as only JSON can.
pub mod as_json {
    use serde::{
        Deserialize, Deserializer, Serialize, Serializer,
        de::{DeserializeOwned, Error},
    };

    pub fn serialize<T: Serialize, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&crate::to_json(value))
    }

    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        serde_json::from_str(<&str>::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
