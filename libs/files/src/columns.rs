//! Maps each column's name to its place in an event.

use tollgate_events::{
    Set,
    diagnose::{quote, suggest},
    limits,
};
use tollgate_protocol::answer::{RejectReason, Rejection};

pub(crate) const REQUIRED: [&str; 4] = ["id", "world", "type", "at"];
const OPTIONAL: [&str; 4] = ["player", "server", "data", "meta"];

/// The keys that lead to a column's place in an event. A column with no name has none.
pub(crate) type Path = Vec<String>;

/// Checks the header. A fault in it would affect every row, so it is reported once and no row is read.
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
    let own_keys = match name.to_ascii_lowercase() {
        name if name.starts_with("data.pos.") || name.starts_with("data.to.") => 3,
        name if name.starts_with("data.") => 2,
        _ => 1,
    };
    path.iter_mut()
        .take(own_keys)
        .for_each(|key| *key = key.to_ascii_lowercase().replace(' ', "_"));
    path
}
