//! A service's part of a rule book, and how it goes into a snapshot, whose binary form has no field names.

use std::{
    any::{Any, TypeId},
    ops::Deref,
    sync::{Arc, LazyLock, Mutex, PoisonError, Weak},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::value::RawValue;
use tollgate_events::{
    Map,
    diagnose::{Fault, quote},
    input::Record,
};

use crate::decision::Impossible;

/// A service's part of a rule book.
pub trait PartOfBook: Sized + Send + Sync + 'static {
    /// Reads its sections from a whole book, and checks that they can work.
    fn parse(book: &str) -> Result<Self, Fault>;
}

/// Rules, with the whole book that they were read from. A snapshot holds only the book.
pub struct InForce<R>(Arc<(R, Box<RawValue>)>);

type Shared = Map<(TypeId, blake3::Hash), Weak<dyn Any + Send + Sync>>;

/// Worlds with the same book share one copy, so that a thousand take no more of the processor's cache than one.
static SHARED: LazyLock<Mutex<Shared>> = LazyLock::new(Mutex::default);

impl<R: PartOfBook> InForce<R> {
    fn read(book: &RawValue) -> Result<Self, Fault> {
        let key = (TypeId::of::<R>(), blake3::hash(book.get().as_bytes()));
        let shared = || SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = shared()
            .get(&key)
            .and_then(|known| known.upgrade()?.downcast().ok())
        {
            return Ok(Self(known));
        }
        let read = Arc::new((R::parse(book.get())?, book.to_owned()));
        let mut shared = shared();
        shared.retain(|_, known| known.strong_count() > 0);
        shared.insert(key, Arc::downgrade(&read) as _);
        Ok(Self(read))
    }
}

impl<R> InForce<R> {
    pub fn book(&self) -> &RawValue {
        &self.0.1
    }
}

impl<R> Deref for InForce<R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.0.0
    }
}

impl<R: PartOfBook> InForce<R> {
    /// A service's part of the book that `record` puts in force.
    pub fn of(record: &Record) -> Result<Self, Impossible> {
        let id = quote(&record.event.id);
        let book = record
            .book
            .as_deref()
            .ok_or_else(|| Impossible(format!("event {id} has no rule book")))?;
        let unreadable = |fault| Impossible(format!("the rule book of event {id}: {fault}"));
        InForce::read(book).map_err(unreadable)
    }
}

impl<R> Serialize for InForce<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        as_json::serialize(&self.book(), serializer)
    }
}

impl<'de, R: PartOfBook> Deserialize<'de> for InForce<R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let book: Box<RawValue> = as_json::deserialize(deserializer)?;
        Self::read(&book).map_err(D::Error::custom)
    }
}

/// For `#[serde(with)]` on state that holds an event's own data, which leaves out fields as only JSON can.
pub mod as_json {
    use serde::{
        Deserialize, Deserializer, Serialize, Serializer,
        de::{DeserializeOwned, Error},
    };

    pub fn serialize<T: Serialize, S: Serializer>(
        value: &T,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&tollgate_events::to_json(value))
    }

    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        serde_json::from_str(<&str>::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// Tables of a rule book: each refuses a key that it does not know, and describes itself to editors.
#[macro_export]
macro_rules! sections {
    ($($item:item)+) => {
        $(
            #[derive(Debug, Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
            #[serde(deny_unknown_fields, expecting = "a table")]
            $item
        )+
    };
}
