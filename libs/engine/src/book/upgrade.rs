//! Newer defaults for the keys that a studio never changed.
//!
//! A stored book is whole, so it does not show which values were chosen. The overlays in the log do.

use serde::Serialize;
use serde_json::{Value, json};
use tollgate_events::{
    diagnose::dotted,
    input::{Input, Record},
};

use super::{
    Book, Overlay,
    overlay::{self, REMOVE},
};

/// A key in the `meta` of an upgrade's own `rules.published`, whose values are not the studio's choice.
pub const UPGRADE_META: &str = "tollgate_rules_upgrade";

type Path = Vec<String>;

/// What one world's books have shown so far.
#[derive(Default)]
pub struct BookHistory {
    book: Book,
    /// The keys that the studio has set or removed, at any time.
    chosen: Vec<Path>,
}

pub struct Upgrade {
    pub overlay: Overlay,
    /// What the overlay makes of the world's book.
    pub book: Book,
    pub left_out: Vec<LeftOut>,
}

/// A newer default that cannot work with the studio's own values.
#[derive(Debug, Serialize)]
pub struct LeftOut {
    pub key: String,
    pub reason: String,
}

/// A key whose value differs, or a whole table that one side lacks. `None` removes it.
struct Edit {
    path: Path,
    value: Option<Value>,
}

impl BookHistory {
    /// Takes each of the world's inputs, in order.
    pub fn evolve(&mut self, Record { event, book, .. }: &Record) {
        let Some(book) = book else { return };
        let overlay = match &event.body {
            Input::WorldCreated(created) => {
                self.book = Book::default_of(created.edition());
                created.rules.as_deref()
            }
            Input::RulesPublished(published) => Some(&*published.rules),
            _ => None,
        };
        let before = std::mem::replace(&mut self.book, Book::from_recorded(book)).tree();
        let is_upgrade = json!(event.meta).get(UPGRADE_META).is_some();
        let Some(overlay) = overlay.filter(|_| !is_upgrade) else {
            return;
        };
        let removed = overlay::removals(&before, overlay).unwrap_or_default();
        // A rollback or an export names every key, and chose only those that it changed.
        if before
            .keys()
            .all(|section| removed.contains(&vec![section.clone()]))
        {
            let changed = differences(&[], &before, &self.book.tree());
            self.chosen
                .extend(changed.into_iter().map(|edit| edit.path));
        } else {
            self.chosen.extend(removed);
            add_leaves(&[], overlay, &mut self.chosen);
        }
    }

    pub fn upgrade_to(&self, defaults: &Book) -> Upgrade {
        let mut edits = differences(&[], &self.book.tree(), &defaults.tree());
        edits.retain(|edit| !self.is_chosen(&edit.path));
        let overlay = overlay_of(&edits);
        match self.book.overlaid(&overlay) {
            Ok(book) => Upgrade {
                overlay,
                book,
                left_out: Vec::new(),
            },
            Err(_) => self.upgrade_by_those_that_fit(edits),
        }
    }

    fn is_chosen(&self, path: &Path) -> bool {
        self.chosen
            .iter()
            .any(|chosen| path.starts_with(chosen) || chosen.starts_with(path))
    }

    /// One edit may need another, so those that fail are tried again for as long as any more fit.
    fn upgrade_by_those_that_fit(&self, mut waiting: Vec<Edit>) -> Upgrade {
        let mut taken = Vec::new();
        let mut book = self.book.clone();
        loop {
            let taken_before = taken.len();
            let mut left_out = Vec::new();
            for edit in std::mem::take(&mut waiting) {
                match self.book.overlaid(&overlay_of(taken.iter().chain([&edit]))) {
                    Ok(upgraded) => {
                        book = upgraded;
                        taken.push(edit);
                    }
                    Err(fault) => {
                        left_out.push(LeftOut {
                            key: dotted(&edit.path),
                            reason: fault.to_string(),
                        });
                        waiting.push(edit);
                    }
                }
            }
            if taken.len() == taken_before {
                return Upgrade {
                    overlay: overlay_of(&taken),
                    book,
                    left_out,
                };
            }
        }
    }
}

fn under(path: &[String], key: &str) -> Path {
    [path, &[key.to_owned()]].concat()
}

fn differences(path: &[String], from: &Overlay, to: &Overlay) -> Vec<Edit> {
    let mut edits = Vec::new();
    for key in to
        .keys()
        .chain(from.keys().filter(|key| !to.contains_key(*key)))
    {
        match (from.get(key), to.get(key)) {
            (Some(Value::Object(from)), Some(Value::Object(to))) => {
                edits.extend(differences(&under(path, key), from, to))
            }
            (old, new) if old != new => edits.push(Edit {
                path: under(path, key),
                value: new.cloned(),
            }),
            _ => {}
        }
    }
    edits
}

/// An empty table counts, since that is enough to add a currency.
fn add_leaves(path: &[String], table: &Overlay, leaves: &mut Vec<Path>) {
    for (key, value) in table {
        match value {
            Value::Object(inner) if !inner.is_empty() || path.len() != 1 => {
                add_leaves(&under(path, key), inner, leaves)
            }
            _ => leaves.push(under(path, key)),
        }
    }
}

fn overlay_of<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Overlay {
    let mut overlay = json!({});
    let mut removed = Vec::new();
    for Edit { path, value } in edits {
        match value {
            Some(value) => {
                *path.iter().fold(&mut overlay, |table, key| &mut table[key]) = value.clone()
            }
            None => removed.push(dotted(path)),
        }
    }
    if !removed.is_empty() {
        overlay[REMOVE] = json!(removed);
    }
    std::mem::take(overlay.as_object_mut().expect("it was made as an object"))
}
