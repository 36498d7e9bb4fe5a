//! What the columns of a table of events mean.

use serde_json::{Value, json};
use tollgate_events::{
    Set,
    diagnose::{quote, suggest},
    limits,
};
use tollgate_protocol::{
    answer::{RejectReason, Rejection},
    wire::read_event,
};

pub(crate) const REQUIRED: [&str; 4] = ["id", "world", "type", "at"];
const OPTIONAL: [&str; 4] = ["player", "server", "data", "meta"];

/// The keys that lead to a column's place in an event. A column with no name has none.
pub(crate) type Path = Vec<String>;

/// A cell has no type of its own: `true` is a flag under `data.night` and a name under `player`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Text,
    /// An id or a time, where every digit counts.
    Exact,
    Player,
    Number,
    Flag,
    Json,
    /// Part of a rule book, which may be of any type.
    Setting,
}

/// A fault here would be in every row, so it is said once and no row is read.
pub(crate) fn paths(columns: &[String]) -> Result<Vec<Path>, Rejection> {
    let paths: Vec<_> = columns.iter().map(|name| path(name)).collect();
    let mut seen = Set::default();
    for (name, path) in columns
        .iter()
        .zip(&paths)
        .filter(|(name, _)| !name.is_empty())
    {
        let fault = |reason, why: String| {
            Err(Rejection::new(
                reason,
                format!("column {}: {why}", quote(name)),
            ))
        };
        let known = || REQUIRED.into_iter().chain(OPTIONAL);
        if !known().any(|key| key == path[0])
            || (path.len() > 1 && !["data", "meta"].contains(&&*path[0]))
        {
            let hint = suggest(name, known());
            let why = format!(
                "unknown{hint} An event's own fields start with `data.`, and yours with `meta.`"
            );
            return fault(RejectReason::UnknownField, why);
        }
        if path.len() > limits::NESTING {
            return fault(
                RejectReason::TooDeep,
                format!("the limit is {} levels", limits::NESTING),
            );
        }
        if !seen.insert(path) {
            return fault(RejectReason::Malformed, "appears twice".into());
        }
    }
    match REQUIRED
        .into_iter()
        .find(|key| !paths.iter().any(|path| *path == [*key]))
    {
        Some(key) => Err(Rejection::new(
            RejectReason::MissingField,
            format!("there is no `{key}` column"),
        )),
        None => Ok(paths),
    }
}

/// Tollgate's own names are taken in any case, with spaces for underscores. The game's keys, as under `meta`, keep theirs.
fn path(name: &str) -> Path {
    let mut path: Path = name
        .split('.')
        .filter(|_| !name.is_empty())
        .map(String::from)
        .collect();
    let own = match name.to_ascii_lowercase() {
        name if name.starts_with("data.pos.") || name.starts_with("data.to.") => 3,
        name if name.starts_with("data.") => 2,
        _ => 1,
    };
    path.iter_mut()
        .take(own)
        .for_each(|key| *key = key.to_ascii_lowercase().replace(' ', "_"));
    path
}

pub(crate) fn kind(type_name: &str, path: &[String]) -> Kind {
    match path.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["data" | "meta"] => Kind::Json,
        ["player"] => Kind::Player,
        [_] | ["data", "seed"] => Kind::Exact,
        ["data", "rules", _, ..] => Kind::Setting,
        ["data", ..] => kind_in_data(type_name, &path[1..]),
        _ => Kind::Text,
    }
}

/// Asks the event's own parser what it expects there, so that no second list of fields has to be kept.
fn kind_in_data(type_name: &str, path: &[String]) -> Kind {
    let complaint = |value: Value| {
        let data = path
            .iter()
            .rev()
            .fold(value, |inner, key| json!({ key: inner }));
        let event = json!({ "id": "i", "world": "w", "type": type_name, "at": 0, "data": data });
        read_event(event.to_string().as_bytes())
            .err()
            .map(|invalid| invalid.rejection.message)
    };
    let complaints = [json!("x"), json!(true)]
        .map(complaint)
        .into_iter()
        .flatten()
        .collect::<String>();
    let kinds = [
        ("expected a boolean", Kind::Flag),
        ("is not a number", Kind::Number),
        ("expected an id", Kind::Exact),
        ("expected a time", Kind::Exact),
        ("expected a sequence", Kind::Json),
        ("expected a map", Kind::Json),
        ("expected an object", Kind::Json),
        ("expected struct", Kind::Json),
    ];
    kinds
        .into_iter()
        .find(|(words, _)| complaints.contains(words))
        .map_or(Kind::Text, |(_, kind)| kind)
}
