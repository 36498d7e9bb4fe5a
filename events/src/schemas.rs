//! JSON Schemas for the types whose Rust shape is not their JSON shape.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};

use crate::{Amount, Multiplier, Timestamp, input::Meta, limits::AMOUNT_COINS};

/// As [`json_schema`], for a type that is read in more forms than it is written in.
macro_rules! read_and_written {
    ($name:ident, $read:tt, $written:tt) => {
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                if generator.contract().is_serialize() {
                    schemars::json_schema!($written)
                } else {
                    schemars::json_schema!($read)
                }
            }
        }
    };
}

read_and_written!(
    Amount,
    {
        "description": "Read from its text, and never through a float.",
        "type": ["string", "number"],
        "minimum": 0,
        "maximum": AMOUNT_COINS,
        "pattern": r"^\d{1,13}(\.\d{1,6})?$",
    },
    { "type": "string", "pattern": r"^-?\d+(\.\d{1,6})?$" }
);

read_and_written!(
    Timestamp,
    {
        "description": "RFC 3339 with an offset, or Unix seconds or milliseconds.",
        "type": ["string", "number"],
        "minimum": 0,
        "examples": ["2026-01-05T10:00:00Z"],
    },
    { "type": "string", "format": "date-time" }
);

json_schema!(Multiplier, { "type": "string", "pattern": r"^\d+(\.\d+)?$" });
json_schema!(Meta, { "description": "The game's own. It is stored, and never interpreted.", "type": "object" });
