//! Reads JSON into a type, and on failure says which key is wrong and what was probably meant.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor, value::MapAccessDeserializer},
};
use serde_path_to_error::Segment;

use crate::Count;

/// How many of the known names [`nearest`] compares closely, and how much of each.
const SHORTLIST: usize = 16;
const MAX_COMPARED_CHARS: usize = 48;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultKind {
    /// The text is not JSON.
    Syntax,
    UnknownKey,
    MissingKey,
    Value,
}

/// What is wrong with a document, and at which key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub path: Vec<String>,
    pub message: String,
}

impl Fault {
    pub fn new<K: ToString>(kind: FaultKind, path: &[K], message: impl Into<String>) -> Self {
        Self {
            kind,
            path: path.iter().map(K::to_string).collect(),
            message: message.into(),
        }
    }

    /// A value at `path` that cannot be right.
    pub fn value(path: &[&str], message: impl Into<String>) -> Self {
        Self::new(FaultKind::Value, path, message)
    }

    /// The same fault, seen from the document that holds this one at `key`.
    pub fn under(mut self, key: &str) -> Self {
        self.path.insert(0, key.into());
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() {
            return f.write_str(&self.message);
        }
        write!(f, "{}: {}", dotted(&self.path), self.message)
    }
}

impl std::error::Error for Fault {}

pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Fault> {
    // Tracking the path costs time, so only a document that has already failed pays for it.
    serde_json::from_str(json).map_err(|error| {
        match serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(
            json,
        )) {
            Err(tracked) => describe(&error, tracked.path().iter().filter_map(key_of).collect()),
            Ok(_) => describe(&error, Vec::new()),
        }
    })
}

fn key_of(segment: &Segment) -> Option<String> {
    match segment {
        Segment::Map { key } | Segment::Enum { variant: key } => Some(key.clone()),
        Segment::Seq { index } => Some(index.to_string()),
        Segment::Unknown => None,
    }
}

/// Serde gives the names that it expected only inside its message, so they are read from there.
fn describe(error: &serde_json::Error, mut path: Vec<String>) -> Fault {
    let full = error.to_string();
    let message = full
        .rsplit_once(" at line ")
        .map_or(full.as_str(), |(message, _)| message);
    if !error.is_data() {
        return Fault {
            kind: FaultKind::Syntax,
            path,
            message: format!("not valid JSON: {message}"),
        };
    }
    let (kind, message) = if let Some((name, known)) = unknown(message, "unknown field `") {
        if path.last().is_none_or(|last| last != name) {
            path.push(name.into());
        }
        (
            FaultKind::UnknownKey,
            format!("unknown key{}", suggest(name, known)),
        )
    } else if let Some((name, known)) = unknown(message, "unknown variant `") {
        (
            FaultKind::Value,
            format!("unknown value {}{}", quote(name), suggest(name, known)),
        )
    } else if let Some(name) = message.strip_prefix("missing field `") {
        path.push(name.trim_end_matches('`').into());
        (FaultKind::MissingKey, "is required".into())
    } else {
        (FaultKind::Value, printable(&shorten(message, 240)))
    };
    Fault {
        kind,
        path,
        message,
    }
}

fn unknown<'a>(
    message: &'a str,
    prefix: &str,
) -> Option<(&'a str, impl Iterator<Item = &'a str> + use<'a>)> {
    let rest = message.strip_prefix(prefix)?;
    let (name, known) = match rest.strip_suffix("`, there are no fields") {
        Some(name) => (name, ""),
        None => rest.rsplit_once("`, expected ")?,
    };
    Some((name, known.split('`').skip(1).step_by(2)))
}

/// A clause to end a message with, naming whichever of `known` is nearest to `name`.
pub fn suggest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    match nearest(name, known) {
        Some(nearest) => format!("; did you mean {}?", quote(nearest.as_ref())),
        None => String::new(),
    }
}

/// A sender can ask for thousands of these in one request, so only a few candidates are compared edit by edit.
pub fn nearest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    let name = shorten(name, MAX_COMPARED_CHARS).to_lowercase();
    let mut shortlist = Vec::<(usize, S)>::new();
    for candidate in known {
        let shared = shared_ends(name.as_bytes(), candidate.as_ref().as_bytes());
        if shortlist.len() < SHORTLIST || shortlist[SHORTLIST - 1].0 < shared {
            let place = shortlist.partition_point(|(other, _)| *other >= shared);
            shortlist.insert(place, (shared, candidate));
            shortlist.truncate(SHORTLIST);
        }
    }
    let distance = |candidate: &str| {
        let candidate = shorten(candidate, MAX_COMPARED_CHARS).to_lowercase();
        let related = candidate.contains(&name) || name.contains(&candidate);
        let edits = strsim::osa_distance(&name, &candidate);
        // A short form such as `prof` is many edits from its word, and still means it.
        if related && name.len().min(candidate.len()) > 2 {
            edits.min(2)
        } else {
            edits
        }
    };
    let candidates = shortlist.into_iter().map(|(_, candidate)| candidate);
    candidates.min_by_key(|candidate| distance(candidate.as_ref()))
}

/// How many bytes two names share at their starts and at their ends. One slip leaves nearly all of them.
fn shared_ends(name: &[u8], other: &[u8]) -> usize {
    let same = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
    let start = name.iter().zip(other).take_while(same).count();
    let ends = name[start..].iter().rev().zip(other[start..].iter().rev());
    start + ends.take_while(same).count()
}

/// A path as TOML spells it, such as `actions."mine.stone".tier`.
pub fn dotted<S: AsRef<str>>(path: &[S]) -> String {
    let spell = |key: &S| {
        let key = shorten(key.as_ref(), 128);
        let bare = !key.is_empty()
            && key
                .bytes()
                .all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b));
        if bare {
            key
        } else {
            printable(&crate::to_json(&key))
        }
    };
    path.iter().map(spell).collect::<Vec<_>>().join(".")
}

/// A sender's text, cut short and made safe to show in a message.
pub fn quote(text: &str) -> String {
    format!("`{}`", printable(&shorten(text, 128)))
}

/// `text` with its control characters escaped, so that it cannot drive a terminal or turn its neighbours round.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            safe.extend(c.escape_default())
        } else {
            safe.push(c)
        }
    }
    safe
}

fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// Reads a struct from an object only. Serde would also take an array, and match its fields by place.
pub fn object<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    struct ObjectVisitor<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for ObjectVisitor<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
            T::deserialize(MapAccessDeserializer::new(map))
        }
    }

    deserializer.deserialize_map(ObjectVisitor(PhantomData))
}

pub type Checked = Result<(), Fault>;

pub fn require(holds: bool, path: &[&str], message: impl Into<String>) -> Checked {
    if holds {
        Ok(())
    } else {
        Err(Fault::value(path, message))
    }
}

pub fn between(count: Count, low: u32, high: u32, path: &[&str]) -> Checked {
    require(
        (low..=high).contains(&count.0),
        path,
        format!("{count} is outside the limits, {low} to {high}"),
    )
}
