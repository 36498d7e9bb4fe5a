//! Who vouches for each value of a book, and how two books differ.

use std::cell::LazyCell;

use serde::Serialize;
use serde_json::Value;
use tollgate_events::{
    Amount, Set,
    diagnose::{dotted, printable},
};

use super::{
    Book,
    authority::{Authority, Label},
    leaves::DEFAULT_LEAVES,
    origin::Origin,
};

#[derive(Debug, Serialize)]
pub struct BookValue {
    pub key: String,
    pub value: Value,
    pub authority: Authority,
    /// What the authority rests on. A house value has one only if it is not from the default book.
    pub basis: Option<&'static str>,
    /// Whether an overlay set it to other than the default.
    pub overlaid: bool,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Change {
    pub key: String,
    /// Null for a key that is added.
    pub from: Option<Value>,
    /// Null for a key that is removed.
    pub to: Option<Value>,
}

impl Book {
    pub fn entries(&self) -> Vec<BookValue> {
        self.entries_where(|_| true)
    }

    /// The lowest authority of the values at or under `keys`, and what those that have it rest on.
    pub fn weakest(&self, keys: &[Vec<String>]) -> Option<(Authority, Vec<&'static str>)> {
        let keys = Set::from_iter(keys.iter().map(Vec::as_slice));
        let entries =
            self.entries_where(|path| (0..=path.len()).any(|end| keys.contains(&path[..end])));
        let lowest = entries.iter().map(|entry| entry.authority).max()?;
        let weakest = entries.iter().filter(|entry| entry.authority == lowest);
        let bases = Set::from_iter(weakest.filter_map(|entry| entry.basis));
        Some((lowest, bases.into_iter().collect()))
    }

    fn entries_where(&self, is_wanted: impl Fn(&[String]) -> bool) -> Vec<BookValue> {
        let leaves = self.leaves();
        // Finding them reads every template, which a value of the default book does not need.
        let origins = LazyCell::new(|| Origin::all_of(&leaves));
        let entry = |(path, value): (&Vec<String>, &Value)| {
            let (label, overlaid) = if DEFAULT_LEAVES.get(path) == Some(value) {
                (Label::of_default(path), false)
            } else if let Some(origin) = origins.iter().find(|origin| origin.sets(path, value)) {
                (origin.label(), origin.is_overlay)
            } else {
                (Label::OWN, true)
            };
            BookValue {
                key: dotted(path),
                value: value.clone(),
                authority: label.authority,
                basis: label.basis,
                overlaid,
            }
        };
        let wanted = leaves.iter().filter(|(path, _)| is_wanted(path));
        wanted.map(entry).collect()
    }

    pub fn changes_to(&self, other: &Book) -> Vec<Change> {
        let from = self.leaves();
        let to = other.leaves();
        let paths = from
            .keys()
            .chain(to.keys().filter(|path| !from.contains_key(*path)));
        let changes = paths.map(|path| Change {
            key: dotted(path),
            from: from.get(path).cloned(),
            to: to.get(path).cloned(),
        });
        changes.filter(|change| change.from != change.to).collect()
    }
}

/// A value as an overlay would write it. The log keeps amounts as strings, where a file needs no quotes.
pub fn as_toml(value: &Value) -> String {
    let list = |items: Vec<String>| items.join(", ");
    match value {
        Value::String(text)
            if text
                .parse::<Amount>()
                .is_ok_and(|amount| amount.to_string() == *text) =>
        {
            text.clone()
        }
        Value::Array(items) => format!("[{}]", list(items.iter().map(as_toml).collect())),
        Value::Object(table) => {
            format!(
                "{{ {} }}",
                list(
                    table
                        .iter()
                        .map(|(key, value)| format!("{} = {}", dotted(&[key]), as_toml(value)))
                        .collect()
                )
            )
        }
        other => printable(&other.to_string()),
    }
}
