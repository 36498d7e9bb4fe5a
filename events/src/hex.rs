use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::{Measure, limits::MAGNITUDE};

/// A tile of a town's map, in axial coordinates around the base.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(deny_unknown_fields)]
pub struct Hex {
    #[serde(deserialize_with = "coordinate")]
    pub q: i64,
    #[serde(deserialize_with = "coordinate")]
    pub r: i64,
}

impl Hex {
    pub const BASE: Self = Self { q: 0, r: 0 };

    pub fn distance(self, other: Self) -> u64 {
        let q = self.q - other.q;
        let r = self.r - other.r;
        q.unsigned_abs()
            .max(r.unsigned_abs())
            .max((q + r).unsigned_abs())
    }

    pub fn neighbours(self) -> [Self; 6] {
        [(1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1), (0, 1)].map(|(q, r)| Self {
            q: self.q + q,
            r: self.r + r,
        })
    }

    /// Every hex within `radius` of the base, row by row.
    pub fn disc(radius: u32) -> impl Iterator<Item = Self> {
        let across = move || -i64::from(radius)..=radius.into();
        let square = across().flat_map(move |r| across().map(move |q| Self { q, r }));
        square.filter(move |hex| hex.distance(Self::BASE) <= radius.into())
    }
}

fn coordinate<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    if !deserializer.is_human_readable() {
        return i64::deserialize(deserializer);
    }
    let number = Measure::bounded::<{ -MAGNITUDE }, MAGNITUDE, _>(deserializer)?;
    let whole = Some(number.floor()).filter(|whole| Measure::whole(*whole) == number);
    whole.ok_or_else(|| D::Error::custom(format!("`{number}` is not a whole number")))
}

impl fmt::Display for Hex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.q, self.r)
    }
}
