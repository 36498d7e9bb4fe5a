//! A fault often shows away from the slip that caused it. These say what the slip most likely was.

use serde_json::Value;
use tollgate_events::diagnose::{Fault, FaultKind, dotted, quote, suggest};

use super::Overlay;

const MAX_LISTED: usize = 12;

pub(super) fn add(mut fault: Fault, before: &Overlay, after: &Overlay) -> Fault {
    if let Some(message) = new_entry(&fault, before).or_else(|| still_in_use(&fault, before, after))
    {
        fault.message = message;
    }
    fault
}

/// A misspelt id makes a new entry, which then lacks its other keys. So does one whose dot has no quotes.
fn new_entry(fault: &Fault, before: &Overlay) -> Option<String> {
    let mut table = before;
    for (index, key) in fault.path.split_last()?.1.iter().enumerate() {
        let Some(value) = table.get(key) else {
            let mut joined =
                (index + 2..=fault.path.len()).map(|end| fault.path[index..end].join("."));
            return match (joined.find(|id| table.contains_key(id)), fault.kind) {
                (Some(id), _) => Some(format!(
                    "an id with a dot needs quotes: write {}",
                    dotted(&[id])
                )),
                // The book's own sections are no slips, though it may not have had one yet.
                (None, FaultKind::MissingKey) if index > 0 => Some(format!(
                    "{}, as {} is new{}",
                    fault.message,
                    quote(key),
                    suggest(key, table.keys())
                )),
                _ => None,
            };
        };
        table = value.as_object()?;
    }
    None
}

/// The overlay removed something, such as a profession, that entries of another table still name.
fn still_in_use(fault: &Fault, before: &Overlay, after: &Overlay) -> Option<String> {
    let [section, id, field] = fault.path.as_slice() else {
        return None;
    };
    let entries = after.get(section)?.as_object()?;
    let name = entries.get(id)?.get(field)?.as_str()?;
    let has = |book: &Overlay, table: &str| {
        book.get(table)
            .is_some_and(|table: &Value| table.get(name).is_some())
    };
    before
        .keys()
        .find(|table| has(before, table) && !has(after, table))?;
    let users = entries
        .iter()
        .filter(|(_, entry)| entry[field] == name)
        .map(|(id, _)| dotted(&[section, id]));
    let users: Vec<_> = users.collect();
    let more = if users.len() > MAX_LISTED {
        ", and more"
    } else {
        ""
    };
    let listed = users[..users.len().min(MAX_LISTED)].join(", ");
    Some(format!(
        "{} is removed and still in use; remove or change {listed}{more}",
        quote(name)
    ))
}
