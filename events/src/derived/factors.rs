//! A receipt's `factors`.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::SerializeTuple};

use crate::{Factor, Multiplier};

/// Steps 15 and 16 route and tax the coins, and have no factor.
pub const STEPS_WITH_FACTORS: usize = 14;

/// The factor of each step. In JSON they are one list.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Factors {
    /// Steps 1 to 13. Step 11's is the one before the clamp.
    pub first: [Factor; STEPS_WITH_FACTORS - 1],
    /// Step 14: the booster times the bonuses, which may be finer or larger than any one factor.
    pub last: Multiplier,
}

impl Factors {
    pub const NONE: Self = Self {
        first: [Factor::ONE; STEPS_WITH_FACTORS - 1],
        last: Multiplier::ONE,
    };

    /// In the order of the steps.
    pub fn all(&self) -> impl Iterator<Item = Multiplier> {
        let first = self.first.iter().map(|factor| Multiplier::from(*factor));
        first.chain([self.last.clone()])
    }
}

impl Serialize for Factors {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_tuple(STEPS_WITH_FACTORS)?;
        for factor in &self.first {
            list.serialize_element(factor)?;
        }
        list.serialize_element(&self.last)?;
        list.end()
    }
}

impl<'de> Deserialize<'de> for Factors {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (a, b, c, d, e, f, g, h, i, j, k, l, m, last) = Deserialize::deserialize(deserializer)?;
        let first = [a, b, c, d, e, f, g, h, i, j, k, l, m];
        Ok(Self { first, last })
    }
}

impl JsonSchema for Factors {
    fn schema_name() -> Cow<'static, str> {
        "Factors".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        <[Multiplier; STEPS_WITH_FACTORS]>::json_schema(generator)
    }
}
