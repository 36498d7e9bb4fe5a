//! The rule books that worlds adopt.
//!
//! A book is tens of kilobytes of JSON, which takes Postgres milliseconds to read and to compress. So the worlds that
//! adopt the same one do it together.

use std::{sync::Arc, time::SystemTime};

use tollgate_engine::book::Book;
use tollgate_events::{
    Id, Map, Set,
    input::{Event, Input},
    to_json,
};

use super::fold::ENTRY_BYTES;
use crate::{column::system_time, database::Transaction, error::Error};

/// Of a book's bytes, the part that each world's own rows take. It bounds what one batch has Postgres write.
const WRITTEN_SHARE: usize = 2;

#[derive(Default)]
struct Adopters {
    worlds: Vec<String>,
    times: Vec<SystemTime>,
    causes: Vec<String>,
    notes: Vec<Option<String>>,
}

#[derive(Default)]
pub(super) struct Books {
    texts: Set<Arc<str>>,
    /// Each world's first book of the batch is in the first round, its second in the second, and so on.
    rounds: Vec<Map<Arc<str>, Adopters>>,
    adopted: Map<Id, usize>,
    bytes: usize,
}

impl Books {
    pub(super) fn add(&mut self, event: &Event, book: &str) {
        if !self.texts.contains(book) {
            self.texts.insert(book.into());
            self.bytes += book.len();
        }
        self.bytes += book.len() / WRITTEN_SHARE + ENTRY_BYTES;
        let round = self.adopted.entry(event.world.clone()).or_default();
        if *round == self.rounds.len() {
            self.rounds.push(Map::default());
        }
        let text = self.texts.get(book).expect("it was just added").clone();
        let adopters = self.rounds[*round].entry(text).or_default();
        *round += 1;
        adopters.worlds.push(event.world.as_str().into());
        adopters.times.push(system_time(event.at));
        adopters.causes.push(event.origin().as_str().into());
        adopters.notes.push(match &event.body {
            Input::RulesPublished(published) => {
                published.note.as_ref().map(|note| note.as_str().into())
            }
            _ => None,
        });
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.bytes
    }

    /// The worlds must have their rows.
    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        for (
            book,
            Adopters {
                worlds,
                times,
                causes,
                notes,
            },
        ) in self.rounds.into_iter().flatten()
        {
            let adopt = include_str!("sql/adopt_book.sql");
            transaction
                .execute(
                    adopt,
                    &[&worlds, &times, &causes, &notes, &&*book, &preset_of(&book)],
                )
                .await?;
            if worlds.len() > 1 {
                let copy = include_str!("sql/copy_book.sql");
                transaction
                    .execute(copy, &[&worlds, &times, &causes, &notes])
                    .await?;
            }
        }
        Ok(())
    }
}

/// The preset in force, with all that it includes. Progression halts at a book that it cannot read, so none gets here.
fn preset_of(book: &str) -> String {
    let book = serde_json::from_str(book).map(Book::from_recorded);
    let rules = book.ok().and_then(|book| book.progression_rules().ok());
    to_json(&rules.map(|rules| rules.preset).unwrap_or_default())
}
