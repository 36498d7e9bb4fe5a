//! What the file formats share: a view's columns, and a place to put its rows.

use tokio_postgres::types::Type;

use crate::error::Error;

pub(super) struct Column {
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Boolean,
    Integer,
    /// With six decimals at most.
    Amount,
    /// Exact, and too fine for any decimal type.
    LongNumber,
    Time,
    Text,
}

/// Takes each row as text, with a time in RFC 3339.
pub(super) trait Sink {
    fn row(&mut self, cells: &[Option<&str>]) -> Result<(), Error>;

    fn finish(self) -> Result<(), Error>;
}

impl Column {
    pub(super) fn new(name: &str, sql_type: &Type) -> Self {
        let kind = match *sql_type {
            Type::BOOL => Kind::Boolean,
            Type::INT2 | Type::INT4 | Type::INT8 => Kind::Integer,
            Type::NUMERIC if name == "multiplier" => Kind::LongNumber,
            Type::NUMERIC => Kind::Amount,
            Type::TIMESTAMPTZ => Kind::Time,
            _ => Kind::Text,
        };
        Self {
            name: name.into(),
            kind,
        }
    }

    pub(super) fn as_text(&self) -> String {
        let name = identifier(&self.name);
        if self.kind == Kind::Time {
            format!("to_json({name}) #>> '{{}}'")
        } else {
            format!("{name}::text")
        }
    }
}

pub(super) fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(super) fn unwritable(error: impl std::fmt::Display) -> Error {
    Error::Unusable(format!("cannot write the export: {error}"))
}
