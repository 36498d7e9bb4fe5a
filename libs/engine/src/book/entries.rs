//! A book as a flat list of values: who vouches for each, and how two books differ.

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::Value;
use tollgate_events::{
    Amount, Map, codes,
    diagnose::{dotted, printable},
};

use super::{Book, DEFAULT_SOURCE};

codes! {
    /// Who vouches for a value, highest first.
    #[derive(PartialOrd, Ord, schemars::JsonSchema)]
    pub enum Authority {
        /// The game's design says so. A studio's own values are its design.
        Official = "official",
        CommunityVerified = "community_verified",
        Observed = "observed",
        Derived = "derived",
        Partial = "partial",
        Unknown = "unknown",
        /// Only Tollgate's default, chosen because the game needs one. It ranks with `unknown`.
        House = "house",
    }
}

#[derive(Debug, Serialize)]
pub struct BookValue {
    pub key: String,
    pub value: Value,
    pub authority: Authority,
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

static DEFAULT_LEAVES: LazyLock<Map<Vec<String>, Value>> =
    LazyLock::new(|| Book::default().leaves());

impl Book {
    pub fn entries(&self) -> Vec<BookValue> {
        self.entries_where(|_| true)
    }

    /// The lowest authority of the values at or under `keys`.
    pub fn weakest(&self, keys: &[Vec<String>]) -> Option<Authority> {
        let keys = tollgate_events::Set::from_iter(keys.iter().map(Vec::as_slice));
        let entries =
            self.entries_where(|path| (0..=path.len()).any(|end| keys.contains(&path[..end])));
        entries.iter().map(|entry| entry.authority).max()
    }

    fn entries_where(&self, is_wanted: impl Fn(&[String]) -> bool) -> Vec<BookValue> {
        let entry = |(path, value): (Vec<String>, Value)| {
            let overlaid = DEFAULT_LEAVES.get(&path) != Some(&value);
            let authority = if overlaid {
                Authority::Official
            } else {
                default_authority(&path)
            };
            BookValue {
                key: dotted(&path),
                value,
                authority,
                overlaid,
            }
        };
        self.leaves()
            .into_iter()
            .filter(|(path, _)| is_wanted(path))
            .map(entry)
            .collect()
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

    /// Every value that is not a table, by its path.
    fn leaves(&self) -> Map<Vec<String>, Value> {
        fn collect(path: Vec<String>, value: Value, leaves: &mut Map<Vec<String>, Value>) {
            match value {
                // A currency may be an empty table, and is still something that a book has or lacks.
                Value::Object(table) if !table.is_empty() || path.len() != 2 => {
                    for (key, value) in table {
                        collect([path.as_slice(), &[key]].concat(), value, leaves);
                    }
                }
                leaf => drop(leaves.insert(path, leaf)),
            }
        }
        let mut leaves = Map::default();
        collect(Vec::new(), Value::Object(self.tree()), &mut leaves);
        leaves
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

/// From the mark on the value's line in the default book, or else on its table's heading.
fn default_authority(path: &[String]) -> Authority {
    let mark = |line: &str| {
        let (_, word) = line.strip_suffix(')')?.rsplit_once("# (")?;
        Authority::ALL
            .iter()
            .copied()
            .find(|authority| authority.as_str() == word)
    };
    let own = DEFAULT_SOURCE.lines_up_from(path).next().and_then(mark);
    let heading = || {
        DEFAULT_SOURCE
            .lines_up_from(path)
            .find(|line| line.starts_with('['))
            .and_then(mark)
    };
    own.or_else(heading).unwrap_or(Authority::Unknown)
}
