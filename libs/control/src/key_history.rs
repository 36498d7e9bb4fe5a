//! Who issued and revoked each key, and when.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::{Id, Role, Timestamp};
use tollgate_host::real_time;
use tollgate_protocol::key::Key;

pub const MAX_CHANGES_PER_PAGE: usize = 100;

/// Who made a change, and when. Version 0.1 stored none.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Author {
    /// Absent where a gateway's start made the change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Id>,
    pub at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum KeyChangeKind {
    Issued,
    Revoked,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct KeyChange {
    pub key: Id,
    pub role: Role,
    pub change: KeyChangeKind,
    /// The admin key that did it. It is null for `root`, which a gateway's start sets, and where `at` is null.
    pub by: Option<Id>,
    /// It is null for a change that version 0.1 made.
    pub at: Option<Timestamp>,
}

/// Changes to the keys, the newest first.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct KeyHistory {
    pub changes: Vec<KeyChange>,
    /// Where there are older changes: the `before` that lists them.
    pub next: Option<usize>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct KeyHistoryFilter {
    /// Only the changes to keys of this name.
    pub key: Option<Id>,
    /// The `next` of the page before.
    pub before: Option<usize>,
}

impl Author {
    pub fn now(by: Option<Id>) -> Self {
        Self {
            by,
            at: real_time(),
        }
    }
}

impl KeyChangeKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Issued => "issued",
            Self::Revoked => "revoked",
        }
    }
}

impl KeyChange {
    pub(crate) fn new(key: &Key, change: KeyChangeKind, author: Option<Author>) -> Self {
        Self {
            key: key.name.clone(),
            role: key.role,
            change,
            at: author.as_ref().map(|author| author.at),
            by: author.and_then(|author| author.by),
        }
    }
}

impl KeyHistoryFilter {
    /// `all` is in the log's order.
    pub(crate) fn page_of(&self, all: &[KeyChange]) -> KeyHistory {
        let end = all.len().min(self.before.unwrap_or(usize::MAX));
        let is_wanted = |change: &KeyChange| self.key.as_ref().is_none_or(|key| *key == change.key);
        let newest_first = all[..end].iter().enumerate().rev();
        let mut matching = newest_first.filter(|(_, change)| is_wanted(change));
        let page = matching.by_ref().take(MAX_CHANGES_PER_PAGE);
        KeyHistory {
            changes: page.map(|(_, change)| change.clone()).collect(),
            next: matching.next().map(|(place, _)| place + 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_hold_each_change_once() {
        let change = |second: i64| {
            let at = Timestamp::from_micros(second * 1_000_000);
            let author = Author { by: None, at };
            KeyChange::new(&Key::root(), KeyChangeKind::Issued, Some(author))
        };
        let all = Vec::from_iter((0..250).map(change));
        let mut filter = KeyHistoryFilter::default();
        let mut seen = Vec::new();
        for length in [100, 100, 50] {
            let page = filter.page_of(&all);
            assert_eq!(page.changes.len(), length);
            seen.extend(page.changes.iter().map(|change| change.at));
            filter.before = page.next;
        }
        assert_eq!(filter.before, None);
        assert!(all.iter().rev().map(|change| change.at).eq(seen));
    }
}
