use std::{
    fmt,
    iter::Sum,
    ops::{Add, AddAssign, Neg, RangeInclusive, Sub, SubAssign},
    str::FromStr,
};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::decimal;
use crate::{
    Count, Factor, Measure,
    diagnose::quote,
    limits,
    scalar::{self, Scalar},
};

/// Coins or XP, in whole millionths.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
// At its own alignment of 16, every struct that holds one is padded.
#[repr(Rust, packed(8))]
pub struct Amount(i128);

impl Amount {
    pub const ZERO: Self = Self(0);
    pub const DECIMALS: u32 = 6;
    /// With this much from every action, a million million actions still fit a 128-bit balance.
    pub const MAX_FROM_ONE_ACTION: Self = Self::whole(10_i128.pow(20));

    pub const fn whole(coins: i128) -> Self {
        Self(coins * 1_000_000)
    }

    pub const fn from_millionths(millionths: i128) -> Self {
        Self(millionths)
    }

    pub const fn millionths(self) -> i128 {
        self.0
    }

    /// The nearest amount to a number with any count of decimals, and whether it is that very number.
    pub fn nearest(text: &str) -> Result<(Self, bool), String> {
        let tenths = decimal::parse(text, Self::DECIMALS + 1)?;
        let floor = tenths.floor.div_euclid(10);
        let last_digit = tenths.floor.rem_euclid(10);
        Ok((
            Self(floor + i128::from(last_digit >= 5)),
            tenths.exact && last_digit == 0,
        ))
    }

    /// Appends it as it shows.
    pub fn write_digits(self, out: &mut Vec<u8>) {
        decimal::write(out, self.0, Self::DECIMALS);
    }

    pub fn times(self, count: u32) -> Self {
        Self(self.0 * i128::from(count))
    }

    pub const fn is_whole(self) -> bool {
        self.0 % 1_000_000 == 0
    }

    /// For an amount of items, which is whole.
    pub const fn units(self) -> i128 {
        self.0 / 1_000_000
    }

    /// For an amount of items in one move. More than a count holds gives the largest count.
    pub fn to_count(self) -> Count {
        Count(self.units().clamp(0, limits::MAGNITUDE.into()) as u32)
    }

    /// A share or a multiple of an amount that is not negative, rounded down to a millionth.
    pub fn share_down(self, share: Factor) -> Self {
        let parts = i128::from(share.ten_thousandths());
        let whole = i128::from(Factor::ONE.ten_thousandths());
        Self(self.0 / whole * parts + self.0 % whole * parts / whole)
    }

    /// For an amount that a sender names: above zero, and within the limit.
    pub(crate) fn positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar::read(deserializer, "an amount", |scalar| {
            match Self::read(scalar)? {
                amount if amount <= Self::ZERO => {
                    Err(format!("{} is not above zero", quote(scalar.text())))
                }
                _ => Self::read_within(scalar, 0..=limits::AMOUNT_COINS),
            }
        })
    }

    /// As [`Self::positive`], or zero: games charge for what is free in the same way as for the rest.
    pub(crate) fn not_negative<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Self, D::Error> {
        scalar::read(deserializer, "an amount", |scalar| {
            match Self::read(scalar)? {
                amount if amount < Self::ZERO => {
                    Err(format!("{} is below zero", quote(scalar.text())))
                }
                _ => Self::read_within(scalar, 0..=limits::AMOUNT_COINS),
            }
        })
    }

    /// A string is exact. A number may have been a double, so one within 10^-9 of a millionth is that millionth.
    fn read(scalar: Scalar) -> Result<Self, String> {
        scalar.text().parse().or_else(|why| match scalar {
            Scalar::Number(text) => Self::nearly(text).ok_or(why),
            Scalar::String(_) => Err(why),
        })
    }

    fn nearly(text: &str) -> Option<Self> {
        let billionths = decimal::parse(text, Self::DECIMALS + 3).ok()?;
        let floor = billionths.floor.div_euclid(1000);
        match (billionths.floor.rem_euclid(1000), billionths.exact) {
            (0, _) | (1, true) => Some(Self(floor)),
            (999, _) => Some(Self(floor + 1)),
            _ => None,
        }
    }

    fn read_within(scalar: Scalar, coins: RangeInclusive<i64>) -> Result<Self, String> {
        let amount = Self::read(scalar)?;
        decimal::within(scalar.text(), amount.0, Self::DECIMALS, coins)?;
        Ok(amount)
    }
}

impl From<Count> for Amount {
    fn from(count: Count) -> Self {
        Self::whole(count.0.into())
    }
}

impl From<Measure> for Amount {
    fn from(measure: Measure) -> Self {
        Self(measure.millionths().into())
    }
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        decimal::parse_exact(text, Self::DECIMALS).map(Self)
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&decimal::format(self.0, Self::DECIMALS))
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return self.millionths().serialize(serializer);
        }
        serializer.serialize_str(&decimal::format(self.0, Self::DECIMALS))
    }
}

impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return i128::deserialize(deserializer).map(Self);
        }
        scalar::read(deserializer, "an amount", Self::read)
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(
            self.0
                .checked_add(other.0)
                .expect("the limits keep sums far inside 128 bits"),
        )
    }
}

impl Neg for Amount {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Sub for Amount {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(other.neg())
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Amount {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Self::add)
    }
}

/// An [`Amount`] in a rule book: zero or more, and within the limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Quantity(Amount);

impl Quantity {
    pub fn amount(self) -> Amount {
        self.0
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar::read(deserializer, "an amount", |scalar| {
            Amount::read_within(scalar, 0..=limits::AMOUNT_COINS).map(Self)
        })
    }
}

json_schema!(Quantity, {
    "type": ["number", "string"],
    "minimum": 0,
    "maximum": limits::AMOUNT_COINS,
    "pattern": r"^\d+(\.\d{1,6})?$",
});

/// An amount that may be up to `$limit` coins on either side of zero.
macro_rules! signed_amount {
    ($(#[$attribute:meta])* $name:ident, $limit:expr) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
        pub struct $name(Amount);

        impl $name {
            pub fn amount(self) -> Amount {
                self.0
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                scalar::read(deserializer, "an amount", |scalar| {
                    Amount::read_within(scalar, -$limit..=$limit).map(Self)
                })
            }
        }

        json_schema!($name, {
            "type": ["number", "string"],
            "minimum": -$limit,
            "maximum": $limit,
            "pattern": r"^-?\d+(\.\d{1,6})?$",
        });
    };
}

signed_amount! {
    /// What an action pays. Below zero it is a fine.
    Pay, limits::AMOUNT_COINS
}

signed_amount! {
    /// What an imported wallet holds. Below zero it is a debt.
    Balance, limits::BALANCE_COINS
}
