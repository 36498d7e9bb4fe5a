//! Tollgate's vocabulary: the envelope, the event types, money, ids and time. No I/O.
//!
//! What these types serialize to is stored for good, so a change to one is a change of format.

#[macro_use]
mod declare;
#[macro_use]
mod macros;

pub mod derived;
pub mod diagnose;
pub mod input;
pub mod ledger;
pub mod limits;
pub mod quick;

mod day;
mod declaration;
mod edition;
mod hex;
mod id;
mod number;
mod scalar;
mod schemas;
mod service;
mod time;
mod types;
mod zone;

use std::sync::LazyLock;

use memchr::memmem::Finder;

pub use day::Day;
pub use declaration::{Class, DerivedType, InputType, Owner, Role, Scope};
pub use edition::Edition;
pub use hex::Hex;
pub use id::{Id, Text, check_not_reserved};
pub use number::{Amount, Balance, Count, Factor, Measure, Multiplier, Pay, Quantity};
pub use service::Service;
pub use time::Timestamp;
pub use zone::Zone;

/// A hash map whose order depends only on what was done to it, so that replay is repeatable.
pub type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
/// The set that goes with [`Map`].
pub type Set<K> = indexmap::IndexSet<K, foldhash::fast::RandomState>;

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
