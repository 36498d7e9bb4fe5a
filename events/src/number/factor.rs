use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::decimal;
use crate::{limits, scalar};

/// A multiplier or a rate from 0 to 100, in whole ten-thousandths.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Factor(u32);

impl Factor {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(10_000);
    pub const MAX: Self = Self(limits::FACTOR as u32 * Self::ONE.0);
    pub(crate) const DECIMALS: u32 = 4;

    pub const fn ten_thousandths(self) -> u32 {
        self.0
    }

    /// `1 + step × steps`, or `None` past the limit.
    pub fn one_plus(step: Self, steps: u64) -> Option<Self> {
        let sum = u64::from(step.0)
            .checked_mul(steps)?
            .checked_add(Self::ONE.0.into())?;
        u32::try_from(sum)
            .ok()
            .map(Self)
            .filter(|factor| *factor <= Self::MAX)
    }

    /// Rounded down, and no more than the limit.
    pub fn times(self, other: Self) -> Self {
        let product = u64::from(self.0) * u64::from(other.0) / u64::from(Self::ONE.0);
        Self(product.min(Self::MAX.0.into()) as u32)
    }

    /// What is left of the whole without this share.
    pub fn rest(self) -> Self {
        Self(Self::ONE.0.saturating_sub(self.0))
    }

    /// Serde's default for a factor that a rule book may leave out.
    pub fn one() -> Self {
        Self::ONE
    }

    /// Appends it as it shows.
    pub fn write_digits(self, out: &mut Vec<u8>) {
        decimal::write(out, self.0.into(), Self::DECIMALS);
    }

    pub fn is_one(&self) -> bool {
        *self == Self::ONE
    }
}

impl FromStr for Factor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Most of the factors in most receipts.
        if text == "1" {
            return Ok(Self::ONE);
        }
        let scaled = decimal::parse_exact(text, Self::DECIMALS)?;
        decimal::within(text, scaled, Self::DECIMALS, 0..=limits::FACTOR)?;
        Ok(Self(scaled as u32))
    }
}

impl fmt::Display for Factor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_one() {
            f.pad("1")
        } else {
            f.pad(&decimal::format(self.0.into(), Self::DECIMALS))
        }
    }
}

impl Serialize for Factor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return self.0.serialize(serializer);
        }
        if self.is_one() {
            serializer.serialize_str("1")
        } else {
            serializer.serialize_str(&decimal::format(self.0.into(), Self::DECIMALS))
        }
    }
}

impl<'de> Deserialize<'de> for Factor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return u32::deserialize(deserializer).map(Self);
        }
        scalar::read(deserializer, "a factor", |scalar| scalar.text().parse())
    }
}

json_schema!(Factor, {
    "type": ["number", "string"],
    "minimum": 0,
    "maximum": limits::FACTOR,
    "pattern": r"^\d+(\.\d{1,4})?$",
});
