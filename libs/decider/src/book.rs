//! A service's part of a rule book, and how it goes into a snapshot, whose binary form has no field names.

use std::{
    any::{Any, TypeId},
    ops::Deref,
    sync::{Arc, LazyLock, Mutex, PoisonError, Weak},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::value::RawValue;
use tollgate_events::{
    Edition, Map,
    diagnose::{Fault, quote},
    input::{Input, Record, WorldCreated},
};

use crate::decision::Impossible;

/// A service's part of a rule book.
pub trait PartOfBook: Sized + Send + Sync + 'static {
    /// Reads its sections from a whole book, and checks nothing: a book is checked once, before it is stored.
    fn read(book: &str) -> Result<Self, Fault>;
}

/// A world's rules and its edition, with the whole book that the rules were read from.
pub struct InForce<R> {
    edition: Edition,
    read: Arc<(R, Box<RawValue>)>,
}

type Shared = Map<(TypeId, blake3::Hash), Weak<dyn Any + Send + Sync>>;

/// Worlds with the same book share one copy, so that a thousand take no more of the processor's cache than one.
static SHARED: LazyLock<Mutex<Shared>> = LazyLock::new(Mutex::default);

impl<R> InForce<R> {
    pub fn book(&self) -> &RawValue {
        &self.read.1
    }

    pub fn edition(&self) -> Edition {
        self.edition
    }
}

impl<R> Deref for InForce<R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.read.0
    }
}

impl<R: PartOfBook> InForce<R> {
    /// Those that a world starts with.
    pub fn first(record: &Record, created: &WorldCreated) -> Result<Self, Impossible> {
        Self::of(record, created.edition())
    }

    /// Those that a `rules.published` puts in force.
    pub fn published(&self, record: &Record) -> Result<Self, Impossible> {
        Self::of(record, self.edition)
    }

    /// Folds an input that may bring a new book or a new edition.
    pub fn evolve(&mut self, record: &Record) -> Result<(), Impossible> {
        match &record.event.body {
            Input::RulesPublished(_) => *self = self.published(record)?,
            Input::EditionBegan(began) => self.edition = began.edition,
            _ => {}
        }
        Ok(())
    }

    fn of(record: &Record, edition: Edition) -> Result<Self, Impossible> {
        let id = quote(&record.event.id);
        let Some(book) = &record.book else {
            return Err(Impossible(format!("event {id} has no rule book")));
        };
        Self::read(book, edition)
            .map_err(|fault| Impossible(format!("the rule book of event {id}: {fault}")))
    }

    fn read(book: &RawValue, edition: Edition) -> Result<Self, Fault> {
        let key = (TypeId::of::<R>(), blake3::hash(book.get().as_bytes()));
        let shared = || SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(read) = shared()
            .get(&key)
            .and_then(|known| known.upgrade()?.downcast().ok())
        {
            return Ok(Self { edition, read });
        }
        let read = Arc::new((R::read(book.get())?, book.to_owned()));
        let mut shared = shared();
        shared.retain(|_, known| known.strong_count() > 0);
        shared.insert(key, Arc::downgrade(&read) as _);
        Ok(Self { edition, read })
    }
}

impl<R> Serialize for InForce<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.edition, self.book().get()).serialize(serializer)
    }
}

impl<'de, R: PartOfBook> Deserialize<'de> for InForce<R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (edition, book) = <(Edition, &str)>::deserialize(deserializer)?;
        let book = serde_json::from_str(book).map_err(D::Error::custom)?;
        Self::read(book, edition).map_err(D::Error::custom)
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
