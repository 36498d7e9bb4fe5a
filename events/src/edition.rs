use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::Count;

/// A numbered set of rule behaviour. The rules branch on the one that the log records for a world.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Edition {
    /// Its release wrote no edition in the log.
    One = 1,
    /// An action that is idle or on a placed block gives no skill XP.
    Two = 2,
}

impl Edition {
    pub const ALL: &[Self] = &[Self::One, Self::Two];
    pub const NEWEST: Self = Self::ALL[Self::ALL.len() - 1];

    pub const fn number(self) -> u32 {
        self as u32
    }
}

impl fmt::Display for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number().fmt(f)
    }
}

impl Serialize for Edition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Count(self.number()).serialize(serializer)
    }
}

/// Every reader of a log passes through here, so none can go on under rules that it lacks.
impl<'de> Deserialize<'de> for Edition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Count(number) = Count::deserialize(deserializer)?;
        match Self::ALL.iter().find(|edition| edition.number() == number) {
            Some(edition) => Ok(*edition),
            None if number == 0 => Err(D::Error::custom("editions count from 1")),
            None => Err(D::Error::custom(format!(
                "edition {number} is newer than this build, which knows up to {}; upgrade Tollgate",
                Self::NEWEST
            ))),
        }
    }
}

json_schema!(Edition, { "type": "integer", "minimum": 1, "maximum": Edition::NEWEST.number() });
