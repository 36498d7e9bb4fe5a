//! What the file formats share: a view's columns, and a place to put its rows.

use tokio_postgres::types::Type;

use super::Format;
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
    Date,
    /// What a clock in the world's zone shows.
    LocalTime,
    Text,
}

/// Takes each row as [`Column::as_text`] gives it.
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
            Type::DATE => Kind::Date,
            Type::TIMESTAMP => Kind::LocalTime,
            _ => Kind::Text,
        };
        Self {
            name: name.into(),
            kind,
        }
    }

    /// SQL for the cell. A time is in RFC 3339, and Parquet gets a date or a local time as its count from 1970.
    pub(super) fn as_text(&self, format: Format) -> String {
        let name = identifier(&self.name);
        match (self.kind, format) {
            (Kind::Time, _) => format!("to_json({name}) #>> '{{}}'"),
            (Kind::Date, Format::Parquet) => format!("({name} - DATE '1970-01-01')::text"),
            (Kind::LocalTime, Format::Parquet) => {
                format!("(extract(epoch FROM {name}) * 1000000)::bigint::text")
            }
            _ => format!("{name}::text"),
        }
    }
}

pub(super) fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(super) fn unwritable(error: impl std::fmt::Display) -> Error {
    Error::Unusable(format!("cannot write the export: {error}"))
}
