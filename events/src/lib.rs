//! Tollgate's vocabulary: the envelope, the event types, money, ids and time. No I/O.
//!
//! What these types serialize to is stored for good, so a change to one is a change of format.

#[macro_use]
mod macros;

pub mod answer;
pub mod board;
pub mod check;
pub mod decision;
pub mod derived;
pub mod diagnose;
pub mod input;
pub mod ledger;
pub mod limits;
pub mod prefetch;
pub mod quick;
pub mod split;
pub mod status;

mod dice;
mod few;
mod hex;
mod id;
mod lookup;
mod number;
mod query;
mod scalar;
mod schemas;
mod seldom;
mod time;
mod zone;

use std::sync::LazyLock;

use memchr::memmem::Finder;

pub use dice::Dice;
pub use few::Few;
pub use hex::Hex;
pub use id::{Id, Text};
pub use lookup::Lookup;
pub use number::{Amount, Count, Factor, Measure, Multiplier, Quantity};
pub use query::Query;
pub use seldom::{Blank, Seldom};
pub use time::Timestamp;
pub use zone::Zone;

/// A hash map whose order depends only on what was done to it, so that replay is repeatable.
pub type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
/// The set that goes with [`Map`].
pub type Set<K> = indexmap::IndexSet<K, foldhash::fast::RandomState>;

/// The value for `id`, which is copied only if it is new.
pub fn or_new<'a, V: Default>(map: &'a mut Map<Id, V>, id: &Id) -> &'a mut V {
    let place = place_or_new(map, id);
    &mut map[place]
}

/// Where [`or_new`]'s value is in the map.
pub fn place_or_new<V: Default>(map: &mut Map<Id, V>, id: &Id) -> usize {
    map.get_index_of(id)
        .unwrap_or_else(|| map.insert_full(id.clone(), V::default()).0)
}

/// Appends `value` to `out` as one line of JSON.
pub fn write_line<T: serde::Serialize>(out: &mut Vec<u8>, value: &T) {
    write_json(out, value);
    out.push(b'\n');
}

/// Appends `value` to `out` as JSON.
pub fn write_json<T: serde::Serialize>(out: &mut Vec<u8>, value: &T) {
    serde_json::to_writer(out, value)
        .expect("Tollgate's types have text keys and always serialize");
}

/// `value` as JSON text.
pub fn to_json<T: serde::Serialize>(value: &T) -> String {
    serde_json::to_string(value).expect("Tollgate's types have text keys and always serialize")
}

/// The `type` of an event that Tollgate wrote, without the cost of reading the rest.
///
/// A quote inside a string is escaped, so the first match is the envelope's own.
pub fn type_of(line: &str) -> Option<&str> {
    const KEY: &str = r#","type":""#;
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(KEY));
    let rest = &line[FINDER.find(line.as_bytes())? + KEY.len()..];
    Some(&rest[..memchr::memchr(b'"', rest.as_bytes())?])
}

/// For `skip_serializing_if`: stored events leave out what a reader would assume anyway.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
