use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Count, Edition, Id, Text, Timestamp, scalar};

/// Changes to a rule book, in the book's own shape.
pub type Overlay = serde_json::Map<String, serde_json::Value>;

codes! {
    #[derive(Default, JsonSchema)]
    pub enum ClockKind {
        #[default]
        Manual = "manual",
        Wall = "wall",
    }
}

impl ClockKind {
    /// What a read takes the time to be. Between strikes, only a `wall` world's time moves.
    pub fn now(self, last_strike: Timestamp, real_time: Option<Timestamp>) -> Timestamp {
        real_time
            .filter(|_| self == Self::Wall)
            .map_or(last_strike, |now| now.max(last_strike))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WorldCreated {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<ClockKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<Id>,
    #[serde(
        default,
        deserialize_with = "seed",
        skip_serializing_if = "Option::is_none"
    )]
    pub seed: Option<Id>,
    // Shared, since a key gives its own to each of a request's thousands of worlds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Arc<Overlay>>,
    /// The newest, unless an admin names another, as an export of inputs does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edition: Option<Edition>,
}

/// `edition.began`. The gateway appends it to each open world after an upgrade.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditionBegan {
    pub edition: Edition,
}

requests! {
    /// `id.freed`. An export has one before each event whose id its history had stored already.
    pub struct IdFreed {
        pub id: Id,
    }
}

impl WorldCreated {
    /// Of a stored event. Admission names the edition in each that it stores, and edition 1 did not.
    pub fn edition(&self) -> Edition {
        self.edition.unwrap_or(Edition::One)
    }

    pub fn zone(&self) -> Id {
        self.zone.clone().unwrap_or(Id::literal("UTC"))
    }
}

/// Games' seeds are often 64-bit numbers, and a seed need only be the same each time, so any number will do.
fn seed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Id>, D::Error> {
    struct Seed(Id);

    impl<'de> Deserialize<'de> for Seed {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            scalar::read(deserializer, "a string or a number", |scalar| {
                scalar.text().parse().map(Self)
            })
        }
    }

    Ok(Option::<Seed>::deserialize(deserializer)?.map(|seed| seed.0))
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RulesPublished {
    pub rules: Box<Overlay>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Text>,
}

/// `day.began` and `night.ended`. Day 1 begins at the world's first midnight.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Strike {
    pub day: Count,
}

/// The data of a type that has none.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Empty {}
