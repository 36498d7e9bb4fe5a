//! Reads a JSON string or number as the text that the sender wrote.

use std::fmt;

use serde::de::{
    self, Deserialize, Deserializer, MapAccess, Visitor, value::MapAccessDeserializer,
};

#[derive(Clone, Copy)]
pub(crate) enum Scalar<'a> {
    String(&'a str),
    Number(&'a str),
}

impl<'a> Scalar<'a> {
    pub(crate) fn text(self) -> &'a str {
        match self {
            Self::String(text) | Self::Number(text) => text,
        }
    }
}

/// Hands the next value to `convert`, whose error says what is wrong with it.
pub(crate) fn read<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    expected: &'static str,
    convert: impl FnOnce(Scalar) -> Result<T, String>,
) -> Result<T, D::Error> {
    deserializer.deserialize_any(ScalarVisitor { expected, convert })
}

struct ScalarVisitor<F> {
    expected: &'static str,
    convert: F,
}

impl<'de, T, F: FnOnce(Scalar) -> Result<T, String>> Visitor<'de> for ScalarVisitor<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.convert)(Scalar::String(text)).map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        (self.convert)(Scalar::Number(itoa::Buffer::new().format(number))).map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        (self.convert)(Scalar::Number(itoa::Buffer::new().format(number))).map_err(E::custom)
    }

    /// serde_json presents every other number as a map that holds its text.
    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        match serde_json::Number::deserialize(MapAccessDeserializer::new(map)) {
            Ok(number) => {
                (self.convert)(Scalar::Number(number.as_str())).map_err(de::Error::custom)
            }
            Err(_) => Err(de::Error::invalid_type(de::Unexpected::Map, &self.expected)),
        }
    }
}
