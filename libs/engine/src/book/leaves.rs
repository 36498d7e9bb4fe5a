//! A book as a flat list of values.

use std::sync::LazyLock;

use serde_json::Value;
use tollgate_events::Map;

use super::Book;

/// Every value that is not a table, by its path.
pub(super) type Leaves = Map<Vec<String>, Value>;

pub(super) static DEFAULT_LEAVES: LazyLock<Leaves> = LazyLock::new(|| Book::default().leaves());

impl Book {
    pub(super) fn leaves(&self) -> Leaves {
        fn collect(path: Vec<String>, value: Value, leaves: &mut Leaves) {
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
