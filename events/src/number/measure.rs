use std::{fmt, ops::RangeInclusive};

use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::Error};
use serde_json::value::RawValue;

use super::decimal;
use crate::{Amount, Factor, Multiplier, limits::MAGNITUDE, scalar};

/// Something that the game measured: a coordinate, a share of health, some seconds.
///
/// Games send these from floats, so any number of decimals is fine. Rounding down to a millionth keeps
/// the block, and every comparison with a threshold in the rule book.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Measure(i64);

const DECIMALS: u32 = 6;
const UNIT: i64 = 1_000_000;

impl Measure {
    pub const fn whole(units: i64) -> Self {
        Self(units * UNIT)
    }

    pub const fn from_millionths(millionths: i64) -> Self {
        Self(millionths)
    }

    pub const fn millionths(self) -> i64 {
        self.0
    }

    pub const fn floor(self) -> i64 {
        self.0.div_euclid(UNIT)
    }

    /// This share of a duration, to the nearest millionth.
    pub fn scaled(self, share: &Multiplier) -> Self {
        let scaled = share
            .apply(Amount::from_millionths(self.0.into()))
            .millionths();
        Self(i64::try_from(scaled).unwrap_or(i64::MAX))
    }

    #[inline]
    pub(crate) fn parse(text: &str, range: RangeInclusive<i64>) -> Result<Self, String> {
        let scaled = decimal::parse(text, DECIMALS)?.floor;
        decimal::within(text, scaled, DECIMALS, range)?;
        Ok(Self(scaled as i64))
    }

    /// For a field that a sender names, which must lie from `LOW` to `HIGH`.
    pub(crate) fn bounded<'de, const LOW: i64, const HIGH: i64, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Self, D::Error> {
        scalar::read(deserializer, "a number", |scalar| {
            Self::parse(scalar.text(), LOW..=HIGH)
        })
    }

    /// As [`Self::bounded`], where null stands for a field left out.
    pub(crate) fn optional<'de, const LOW: i64, const HIGH: i64, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<Self>, D::Error> {
        #[derive(Deserialize)]
        struct Bounded<const LOW: i64, const HIGH: i64>(
            #[serde(deserialize_with = "Measure::bounded::<LOW, HIGH, _>")] Measure,
        );
        Ok(Option::<Bounded<LOW, HIGH>>::deserialize(deserializer)?.map(|bounded| bounded.0))
    }
}

impl From<Factor> for Measure {
    fn from(factor: Factor) -> Self {
        Self(i64::from(factor.ten_thousandths()) * 100)
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&decimal::format(self.0.into(), DECIMALS))
    }
}

impl Serialize for Measure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return self.0.serialize(serializer);
        }
        if self.0 % UNIT == 0 {
            return serializer.serialize_i64(self.0 / UNIT);
        }
        let text = decimal::format(self.0.into(), DECIMALS);
        serde_json::from_str::<&RawValue>(&text)
            .map_err(S::Error::custom)?
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Measure {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return i64::deserialize(deserializer).map(Self);
        }
        Self::bounded::<{ i64::MIN / UNIT }, { i64::MAX / UNIT }, D>(deserializer)
    }
}

json_schema!(Measure, { "type": "number" });

/// A whole number from 0 to a thousand million. `64.0` is one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Count(pub u32);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return u32::deserialize(deserializer).map(Self);
        }
        scalar::read(deserializer, "a whole number", |scalar| {
            let number = decimal::parse_exact(scalar.text(), 0)?;
            decimal::within(scalar.text(), number, 0, 0..=MAGNITUDE)?;
            Ok(Self(number as u32))
        })
    }
}

impl Count {
    /// Of a `count`, which is 1 where it is left out.
    pub fn or_one(count: Option<Self>) -> u32 {
        count.map_or(1, |count| count.0)
    }

    /// A derived event leaves out a `count` of 1.
    pub fn unless_one(count: u32) -> Option<Self> {
        (count != 1).then_some(Self(count))
    }
}

impl From<Count> for i64 {
    fn from(count: Count) -> Self {
        count.0.into()
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

json_schema!(Count, { "type": "integer", "minimum": 0, "maximum": MAGNITUDE });
