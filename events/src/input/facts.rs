//! What only the game knows about an action, such as the weather. Bonuses can ask for it.

use std::{borrow::Cow, collections::BTreeMap};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::{Number, Value};

use crate::{Id, Text, limits};

/// In order of name, so that a retry is the same event however its keys are ordered.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Facts(Box<[(Id, Fact)]>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Fact {
    Flag(bool),
    Number(Number),
    Text(Text),
    /// It holds no list.
    List(Box<[Fact]>),
}

impl Facts {
    pub fn get(&self, name: &Id) -> Option<&Fact> {
        self.iter()
            .find(|(known, _)| *known == name)
            .map(|(_, fact)| fact)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Id, &Fact)> {
        self.0.iter().map(|(name, fact)| (name, fact))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each item of a list counts, and so does an empty list.
    pub fn size(&self) -> usize {
        self.iter()
            .map(|(_, fact)| fact.values().len().max(1))
            .sum()
    }
}

impl Fact {
    /// A list's items, or else itself.
    pub fn values(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            single => std::slice::from_ref(single),
        }
    }

    fn single(value: Value) -> Result<Self, String> {
        match value {
            Value::Bool(flag) => Ok(Self::Flag(flag)),
            Value::Number(number) => Ok(Self::Number(number)),
            Value::String(text) => text.parse().map(Self::Text),
            _ => Err("a fact is text, a number, true or false, or a list of those".into()),
        }
    }
}

impl<'de> Deserialize<'de> for Fact {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fact = match Value::deserialize(deserializer)? {
            Value::Array(items) => {
                Result::from_iter(items.into_iter().map(Self::single)).map(Self::List)
            }
            value => Self::single(value),
        };
        fact.map_err(D::Error::custom)
    }
}

impl Serialize for Facts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// A null counts as left out.
impl<'de> Deserialize<'de> for Facts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let facts = BTreeMap::<Id, Option<Fact>>::deserialize(deserializer)?.into_iter();
        let given = facts.filter_map(|(name, fact)| Some((name, fact?)));
        Ok(Self(given.collect()))
    }
}

impl JsonSchema for Facts {
    fn schema_name() -> Cow<'static, str> {
        "Facts".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({
            "description": "The game's own, by name. Bonuses can ask for them.",
            "type": "object",
            "maxProperties": limits::FACTS,
            "additionalProperties": {
                "type": ["string", "number", "boolean", "array", "null"],
                "items": { "type": ["string", "number", "boolean"] },
            },
        })
    }
}
