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
    read: Arc<ReadBook<R>>,
}

struct ReadBook<R> {
    rules: R,
    book: Box<RawValue>,
    hash: BookHash,
}

type BookHash = [u8; blake3::OUT_LEN];

#[derive(Default)]
struct Shared {
    books: Map<(TypeId, BookHash), Weak<dyn Any + Send + Sync>>,
    /// A book is read to decide on it before any world holds it, and must last until it is folded.
    latest: Map<TypeId, Arc<dyn Any + Send + Sync>>,
}

/// Worlds with the same book share one copy, so that a thousand take no more of the processor's cache than one.
static SHARED: LazyLock<Mutex<Shared>> = LazyLock::new(Mutex::default);

impl<R> InForce<R> {
    pub fn book(&self) -> &RawValue {
        &self.read.book
    }

    pub fn edition(&self) -> Edition {
        self.edition
    }
}

impl<R> Deref for InForce<R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.read.rules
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
        let read = ReadBook::shared(book)
            .map_err(|fault| Impossible(format!("the rule book of event {id}: {fault}")))?;
        Ok(Self { edition, read })
    }
}

impl<R: PartOfBook> ReadBook<R> {
    fn known(hash: BookHash) -> Option<Arc<Self>> {
        let shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let known = shared.books.get(&(TypeId::of::<R>(), hash))?;
        known.upgrade()?.downcast().ok()
    }

    fn shared(book: &RawValue) -> Result<Arc<Self>, Fault> {
        let hash = blake3::hash(book.get().as_bytes()).into();
        if let Some(read) = Self::known(hash) {
            return Ok(read);
        }
        let read = Arc::new(Self {
            rules: R::read(book.get())?,
            book: book.to_owned(),
            hash,
        });
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let books = &mut shared.books;
        if books.len() == books.capacity() {
            books.retain(|_, known| known.strong_count() > 0);
            books.reserve(books.len());
        }
        let known = books.entry((TypeId::of::<R>(), hash));
        let known = known.or_insert_with(|| Arc::downgrade(&read) as _);
        // Another thread may have read the same book meanwhile.
        let other = known.upgrade().and_then(|other| other.downcast().ok());
        let read: Arc<Self> = other.unwrap_or(read);
        *known = Arc::downgrade(&read) as _;
        shared.latest.insert(TypeId::of::<R>(), read.clone());
        Ok(read)
    }
}

/// It names its book by the hash, and so can be read back only within [`with_books`].
impl<R> Serialize for InForce<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.edition, self.read.hash).serialize(serializer)
    }
}

impl<'de, R: PartOfBook> Deserialize<'de> for InForce<R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (edition, hash) = Deserialize::deserialize(deserializer)?;
        let read = ReadBook::known(hash).ok_or_else(|| D::Error::custom("a book is missing"))?;
        Ok(Self { edition, read })
    }
}

/// A service's state for one world.
pub trait HasRules {
    type Rules: PartOfBook;

    fn rules(&self) -> &InForce<Self::Rules>;
}

/// For `#[serde(with)]` on a service's worlds. It puts each of their books before them, once.
pub mod with_books {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
    use tollgate_events::{Id, Map};

    use super::{HasRules, PartOfBook, ReadBook};

    /// While it lives, the worlds that follow it find their book.
    struct Held<R> {
        _book: Arc<ReadBook<R>>,
    }

    impl<'de, R: PartOfBook> Deserialize<'de> for Held<R> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let text = <&str>::deserialize(deserializer)?;
            let book = serde_json::from_str(text).map_err(D::Error::custom)?;
            let _book = ReadBook::shared(book).map_err(D::Error::custom)?;
            Ok(Self { _book })
        }
    }

    pub fn serialize<W: HasRules + Serialize, S: Serializer>(
        worlds: &Map<Id, W>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let in_force = worlds.values().map(|world| &world.rules().read);
        let books: Map<_, _> = in_force.map(|read| (read.hash, read.book.get())).collect();
        (Vec::from_iter(books.into_values()), worlds).serialize(serializer)
    }

    pub fn deserialize<'de, W: HasRules + Deserialize<'de>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Map<Id, W>, D::Error> {
        let (_books, worlds): (Vec<Held<W::Rules>>, _) = Deserialize::deserialize(deserializer)?;
        Ok(worlds)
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
