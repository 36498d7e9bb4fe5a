use std::{borrow::Borrow, fmt, ops::Deref, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize};
use smol_str::SmolStr;

use crate::{
    diagnose::quote,
    limits,
    number::decimal,
    scalar::{self, Scalar},
};

/// Opaque, case-sensitive text of 1 to 128 bytes with no control characters.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Id(SmolStr);

/// Text up to this long is kept in place. Copies of a longer one share it.
const INLINE_BYTES: usize = 23;

/// Above this, a sender that keeps numbers as floats may have rounded the id already.
const EXACT_INTEGERS: i128 = 1 << 53;
/// The JSON library keeps keys that start like this for its own use.
const RESERVED: &str = "$serde_json::private::";

impl Id {
    /// For names that the code itself spells.
    #[inline]
    pub const fn literal(text: &'static str) -> Self {
        // Two that are kept in place compare quickest.
        Self(if text.len() <= INLINE_BYTES {
            SmolStr::new_inline(text)
        } else {
            SmolStr::new_static(text)
        })
    }

    /// For text that is known to be printable ASCII.
    #[inline]
    pub(crate) fn from_plain(text: &str) -> Option<Self> {
        let is_sound = (1..=limits::ID_BYTES).contains(&text.len()) && !text.starts_with(RESERVED);
        is_sound.then(|| Self(text.into()))
    }

    #[inline]
    pub(crate) fn text(&self) -> SmolStr {
        self.0.clone()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn from_number(text: &str) -> Result<Self, String> {
        match decimal::parse(text, 0) {
            Ok(number) if number.exact && number.floor.abs() < EXACT_INTEGERS => {
                Ok(Self(itoa::Buffer::new().format(number.floor).into()))
            }
            _ => Err(format!(
                "{} is not a whole number below 2^53, so it may have been rounded; send the id as a string",
                quote(text)
            )),
        }
    }
}

impl FromStr for Id {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.is_empty() || text.len() > limits::ID_BYTES {
            return Err(format!(
                "an id has 1 to {} bytes, and this has {}",
                limits::ID_BYTES,
                text.len()
            ));
        }
        let is_plain = text
            .bytes()
            .fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte));
        if !is_plain && text.chars().any(char::is_control) {
            return Err(format!(
                "an id cannot hold control characters, and {} does",
                quote(text)
            ));
        }
        check_not_reserved(text)?;
        Ok(Self(text.into()))
    }
}

pub fn check_not_reserved(text: &str) -> Result<(), String> {
    if text.starts_with(RESERVED) {
        Err(format!("text cannot start with `{RESERVED}`"))
    } else {
        Ok(())
    }
}

impl From<uuid::Uuid> for Id {
    fn from(uuid: uuid::Uuid) -> Self {
        Self(SmolStr::new(
            uuid.hyphenated()
                .encode_lower(&mut uuid::Uuid::encode_buffer()),
        ))
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return SmolStr::deserialize(deserializer).map(Self);
        }
        scalar::read(
            deserializer,
            "an id, as a string or an integer",
            |scalar| match scalar {
                Scalar::String(text) => text.parse(),
                Scalar::Number(text) => Self::from_number(text),
            },
        )
    }
}

impl Deref for Id {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Id {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Id {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

json_schema!(Id, { "type": "string", "minLength": 1, "maxLength": limits::ID_BYTES });

/// Free text, such as a display name or a note. It holds no NUL, which Postgres cannot store.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Text(String);

impl Text {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Text {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > limits::TEXT_BYTES {
            return Err(format!(
                "text has {} bytes at most, and this has {}",
                limits::TEXT_BYTES,
                text.len()
            ));
        }
        if text.contains('\0') {
            return Err("text cannot hold a NUL character".into());
        }
        Ok(Self(text.into()))
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar::read(deserializer, "text", |scalar| scalar.text().parse())
    }
}

json_schema!(Text, { "type": "string", "maxLength": limits::TEXT_BYTES });

#[cfg(test)]
mod tests {
    use super::*;

    fn read(json: &str) -> Option<String> {
        serde_json::from_str::<Id>(json)
            .ok()
            .map(|id| id.to_string())
    }

    #[test]
    fn an_integer_counts_as_its_digits_while_it_is_exact() {
        assert_eq!(
            read("9007199254740991").as_deref(),
            Some("9007199254740991")
        );
        assert_eq!(read("64.0").as_deref(), Some("64"));
        for rounded in [
            "9007199254740992",
            "-9007199254740992",
            "7.66e16",
            "1.5",
            "1e999",
        ] {
            assert_eq!(read(rounded), None, "{rounded}");
        }
    }

    #[test]
    fn length_is_in_bytes_and_controls_are_refused() {
        assert!(read(&format!("\"{}\"", "é".repeat(64))).is_some());
        for bad in [
            &format!("\"{}\"", "é".repeat(65)),
            "\"\"",
            r#""a\u0000""#,
            r#""a\u009b""#,
            r#""\ud800""#,
        ] {
            assert_eq!(read(bad), None, "{bad}");
        }
    }
}
