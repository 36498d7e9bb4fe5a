use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::{
    Map, Value,
    value::{RawValue, to_raw_value},
};

use crate::diagnose::quote;

/// The game's own object. It is never interpreted, but it must be something that Postgres can hold.
///
/// It is kept as text, since a tree of values takes up to forty times as much memory.
#[derive(Debug, Clone, Serialize)]
pub struct Meta(Box<RawValue>);

/// Well past any float, and well inside what `jsonb` takes.
const MAX_EXPONENT: u32 = 400;
const MAX_NUMBER_BYTES: usize = 1000;

impl<'de> Deserialize<'de> for Meta {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut object = Value::Object(Map::deserialize(deserializer)?);
        check_storable(&object).map_err(D::Error::custom)?;
        // A retry may come with its keys in another order, and is still the same event.
        object.sort_all_objects();
        to_raw_value(&object).map(Self).map_err(D::Error::custom)
    }
}

impl Meta {
    pub fn as_json(&self) -> &str {
        self.0.get()
    }
}

impl PartialEq for Meta {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}

impl Eq for Meta {}

fn check_storable(value: &Value) -> Result<(), String> {
    let check_text = |text: &str| {
        if text.contains('\0') {
            Err(format!("{} holds a NUL character", quote(text)))
        } else {
            Ok(())
        }
    };
    match value {
        Value::Null | Value::Bool(_) => Ok(()),
        Value::String(text) => check_text(text),
        Value::Number(number) => {
            let text = number.as_str();
            let exponent = text
                .split_once(['e', 'E'])
                .map_or(Ok(0), |(_, exponent)| exponent.parse::<i32>());
            match exponent {
                Ok(exponent)
                    if exponent.unsigned_abs() <= MAX_EXPONENT
                        && text.len() <= MAX_NUMBER_BYTES =>
                {
                    Ok(())
                }
                _ => Err(format!(
                    "the number {} is too large or too fine to store",
                    quote(text)
                )),
            }
        }
        Value::Array(items) => items.iter().try_for_each(check_storable),
        Value::Object(entries) => entries
            .iter()
            .try_for_each(|(key, value)| check_text(key).and_then(|()| check_storable(value))),
    }
}
