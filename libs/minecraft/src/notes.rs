//! What could not be carried over, or was changed on the way.

use tollgate_events::{Map, Set, diagnose::printable};

const MAX_LISTED: usize = 100;

/// Each remark, with the places that it is true of.
#[derive(Default)]
pub(crate) struct Notes(Map<String, Set<String>>);

impl Notes {
    pub(crate) fn add(&mut self, remark: impl Into<String>, place: impl Into<String>) {
        self.0
            .entry(remark.into())
            .or_default()
            .insert(place.into());
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        let line = |(remark, places): (&String, &Set<String>)| {
            let listed = Vec::from_iter(places.iter().take(MAX_LISTED).map(String::as_str));
            let more = match places.len().saturating_sub(MAX_LISTED) {
                0 => String::new(),
                more => format!(", and {more} more"),
            };
            printable(&format!("{remark}: {}{more}", listed.join(", ")))
        };
        self.0.iter().map(line).collect()
    }
}
