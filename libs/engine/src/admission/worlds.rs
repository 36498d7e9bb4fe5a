//! A partition's worlds, with one copy of each rule book, and the order in which their clocks fall due.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use tollgate_events::{Id, Map, Set, Timestamp, input::Record};

use super::world::World;
use crate::book::Book;

#[derive(Default)]
pub(super) struct Worlds {
    by_id: Map<Id, World>,
    /// So that no commit has to look at every world.
    due: BTreeSet<(Timestamp, Id)>,
    books: Map<blake3::Hash, Book>,
    /// How many books were left when the unused ones were last dropped.
    books_in_use: usize,
}

impl Worlds {
    pub(super) fn get(&self, id: &Id) -> Option<&World> {
        self.by_id.get(id)
    }

    pub(super) fn len(&self) -> usize {
        self.by_id.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&Id, &World)> {
        self.by_id.iter()
    }

    /// Those whose clocks have something to strike, the furthest behind first.
    pub(super) fn due(&self, now: Timestamp) -> impl Iterator<Item = &Id> {
        let due = self.due.iter().take_while(move |(at, _)| *at <= now);
        due.map(|(_, id)| id)
    }

    pub(super) fn put(&mut self, id: Id, mut world: World) {
        let before = self.by_id.get(&id);
        let was_due = before.and_then(World::due_at);
        if before
            .is_none_or(|before| before.books.current.address() != world.books.current.address())
        {
            world.books.current = self.share(world.books.current);
        }
        self.reschedule(&id, was_due, world.due_at());
        self.by_id.insert(id, world);
    }

    /// Folds a record that is stored at `position`.
    pub(super) fn evolve(&mut self, record: &Record, position: u64) {
        let id = &record.event.world;
        match self.by_id.get_mut(id) {
            Some(world) if record.book.is_none() => {
                let was_due = world.due_at();
                world.evolve(record, position);
                let due = world.due_at();
                self.reschedule(id, was_due, due);
            }
            world => {
                if let Some(world) = World::after(world.as_deref(), record, position) {
                    self.put(id.clone(), world);
                }
            }
        }
    }

    fn reschedule(&mut self, id: &Id, from: Option<Timestamp>, to: Option<Timestamp>) {
        if from != to {
            if let Some(from) = from {
                self.due.remove(&(from, id.clone()));
            }
            self.due.extend(to.map(|to| (to, id.clone())));
        }
    }

    fn share(&mut self, book: Book) -> Book {
        if self.books.len() > 2 * self.books_in_use {
            self.books.retain(|_, book| book.is_shared());
            self.books_in_use = self.books.len();
        }
        self.books.entry(book.hash()).or_insert(book).clone()
    }
}

/// A snapshot too has each book once.
impl Serialize for Worlds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut addresses = Set::default();
        let mut books = Vec::new();
        let mut worlds = Vec::new();
        for (id, world) in &self.by_id {
            let (place, is_new) = addresses.insert_full(world.books.current.address());
            books.extend(is_new.then_some(&world.books.current));
            worlds.push((id, place, world));
        }
        (books, worlds).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Worlds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (books, stored) = <(Vec<Book>, Vec<(Id, usize, World)>)>::deserialize(deserializer)?;
        let mut worlds = Self::default();
        for (id, place, mut world) in stored {
            let book = books
                .get(place)
                .ok_or_else(|| D::Error::custom("a world has no book"))?;
            world.books.current = book.clone();
            worlds.put(id, world);
        }
        Ok(worlds)
    }
}
