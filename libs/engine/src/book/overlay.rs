//! Lays an overlay on a book: `remove` deletes keys, then tables merge and other values replace.

use serde_json::Value;
use tollgate_events::diagnose::{Fault, quote, suggest};

use super::Overlay;

pub(super) const REMOVE: &str = "remove";
const ACTIONS: &str = "actions";
/// A stored book leaves these out while they are empty, and removing one is then no mistake.
const UNSTORED_WHEN_EMPTY: [&str; 8] = [
    "items", "market", "segments", "links", "goals", "loot", "support", "alerts",
];

pub(super) fn apply(mut book: Overlay, overlay: &Overlay) -> Result<Overlay, Fault> {
    for path in removals(&book, overlay)? {
        remove(&mut book, &path);
    }
    for (key, value) in overlay.iter().filter(|(key, _)| *key != REMOVE) {
        merge(&mut book, key, value)?;
    }
    Ok(book)
}

/// The paths that `overlay` deletes. All are looked up in the book as it was, so that one may lie inside another.
pub(super) fn removals(book: &Overlay, overlay: &Overlay) -> Result<Vec<Vec<String>>, Fault> {
    let mut paths = listed(book, overlay)?;
    paths.extend(displaced(book, overlay));
    Ok(paths)
}

/// An action has a `pay` or a `tier`, so giving it one takes the other away.
fn displaced(book: &Overlay, overlay: &Overlay) -> Vec<Vec<String>> {
    let entries = overlay.get(ACTIONS).and_then(Value::as_object);
    let mut paths = Vec::new();
    for (key, entry) in entries.into_iter().flatten() {
        let before = book
            .get(ACTIONS)
            .map_or(&Value::Null, |actions| &actions[key]);
        for [given, other] in [["pay", "tier"], ["tier", "pay"]] {
            if !entry[given].is_null() && !before[other].is_null() {
                paths.push([ACTIONS, key, other].map(String::from).into());
            }
        }
    }
    paths
}

fn listed(book: &Overlay, overlay: &Overlay) -> Result<Vec<Vec<String>>, Fault> {
    let not_a_list = || Fault::value(&[REMOVE], "must be a list of dotted keys");
    let Some(keys) = overlay.get(REMOVE) else {
        return Ok(Vec::new());
    };
    let path = |(index, key): (usize, &Value)| {
        let key = key.as_str().ok_or_else(not_a_list)?;
        if UNSTORED_WHEN_EMPTY.contains(&key) {
            return Ok(vec![key.to_owned()]);
        }
        resolve(book, &segments(key)).map_err(|hint| {
            Fault::value(
                &[REMOVE, &index.to_string()],
                format!("the book has no key {}{hint}", quote(key)),
            )
        })
    };
    keys.as_array()
        .ok_or_else(not_a_list)?
        .iter()
        .enumerate()
        .map(path)
        .collect()
}

fn merge(table: &mut Overlay, key: &str, value: &Value) -> Result<(), Fault> {
    match (table.get_mut(key), value) {
        (Some(Value::Object(inner)), Value::Object(changes)) => changes
            .iter()
            .try_for_each(|(key, value)| merge(inner, key, value))
            .map_err(|fault| fault.under(key)),
        (Some(Value::Object(_)), _) => Err(Fault::value(
            &[key],
            "is a table; to delete it, list it in `remove`",
        )),
        _ => {
            table.insert(key.into(), value.clone());
            Ok(())
        }
    }
}

fn remove(table: &mut Overlay, path: &[String]) {
    match path {
        [key] => drop(table.shift_remove(key)),
        [key, rest @ ..] => {
            if let Some(Value::Object(inner)) = table.get_mut(key) {
                remove(inner, rest);
            }
        }
        [] => {}
    }
}

/// Splits a key at the dots that are outside quotes.
fn segments(key: &str) -> Vec<String> {
    let mut segments = Vec::new();
    let mut segment = String::new();
    let mut open_quote = None;
    let mut chars = key.chars();
    while let Some(c) = chars.next() {
        match (c, open_quote) {
            ('"' | '\'', None) if segment.is_empty() => open_quote = Some(c),
            (_, Some(quote)) if c == quote => open_quote = None,
            ('\\', Some('"')) => segment.extend(chars.next()),
            ('.', None) => segments.push(std::mem::take(&mut segment)),
            _ => segment.push(c),
        }
    }
    segments.push(segment);
    segments
}

/// The path that `segments` names. Action ids hold dots, so `actions.mine.stone` needs no quotes.
///
/// The error is a hint at what was meant.
fn resolve(table: &Overlay, segments: &[String]) -> Result<Vec<String>, String> {
    let spelt = segments.join(".");
    let leads = |key: &&String| {
        spelt
            .strip_prefix(*key)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let mut hint = None;
    for key in table.keys().filter(leads) {
        let mut joined_bytes = 0;
        let last = segments.iter().position(|segment| {
            joined_bytes += segment.len() + 1;
            joined_bytes == key.len() + 1
        });
        match (last.map(|last| &segments[last + 1..]), &table[key]) {
            (Some([]), _) => return Ok(vec![key.clone()]),
            (Some(rest), Value::Object(inner)) => match resolve(inner, rest) {
                Ok(path) => return Ok([vec![key.clone()], path].concat()),
                Err(inner_hint) => hint = Some(inner_hint),
            },
            _ => {}
        }
    }
    Err(hint.unwrap_or_else(|| suggest(&spelt, table.keys())))
}
