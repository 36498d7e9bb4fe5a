//! Tells the values that Tollgate shipped, in a template or an earlier default book, from a studio's own.
//!
//! A book does not record where a value came from, and one equal value proves nothing: many a studio would choose a
//! tax of 5%. So a book is taken to come from a template only when it has many values that no other template has.

use std::sync::LazyLock;

use serde_json::Value;
use tollgate_events::Edition;

use super::{
    Book, OverlayFile, TEMPLATES,
    authority::{Authority, Label},
    leaves::{DEFAULT_LEAVES, Leaves},
};

/// So many equal values are no coincidence, however much of a large template the studio has changed.
const ENOUGH_MATCHES: usize = 20;

/// A book that Tollgate ships, other than today's default.
pub(super) struct Origin {
    name: String,
    pub is_overlay: bool,
    /// Those that differ from the default book's.
    values: Leaves,
    /// Those of `values` that no other origin has.
    distinctive: Leaves,
}

static ORIGINS: LazyLock<Vec<Origin>> = LazyLock::new(|| {
    let templates = TEMPLATES.iter().map(|(name, text)| {
        let book = OverlayFile::parse(name, text)
            .and_then(|file| file.lay_on(&Book::default()))
            .expect("a test lays each template on the default book");
        Origin::new(format!("the {name} template"), true, &book)
    });
    let first_default = Book::default_of(Edition::One);
    let earlier = Origin::new("an earlier default".into(), false, &first_default);
    let mut origins = Vec::from_iter(templates.chain([earlier]));
    for place in 0..origins.len() {
        let mut distinctive = origins[place].values.clone();
        distinctive.retain(|path, value| {
            let setters = origins.iter().filter(|origin| origin.sets(path, value));
            setters.count() == 1
        });
        origins[place].distinctive = distinctive;
    }
    origins
});

impl Origin {
    fn new(name: String, is_overlay: bool, book: &Book) -> Self {
        let mut values = book.leaves();
        values.retain(|path, value| DEFAULT_LEAVES.get(path) != Some(value));
        Self {
            name,
            is_overlay,
            values,
            distinctive: Leaves::default(),
        }
    }

    /// Those that a book with these values was made from.
    pub(super) fn all_of(book: &Leaves) -> Vec<&'static Self> {
        let is_in_book = |origin: &&Self| {
            let needed = (origin.distinctive.len().div_ceil(2)).clamp(1, ENOUGH_MATCHES);
            let matches =
                (origin.distinctive.iter()).filter(|(path, value)| book.get(*path) == Some(value));
            matches.count() >= needed
        };
        ORIGINS.iter().filter(is_in_book).collect()
    }

    pub(super) fn sets(&self, path: &[String], value: &Value) -> bool {
        self.values.get(path) == Some(value)
    }

    pub(super) fn label(&'static self) -> Label {
        Label {
            authority: Authority::House,
            basis: Some(&self.name),
        }
    }
}
