use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    ops::Mul,
    str::FromStr,
};

use num_bigint::BigUint;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smol_str::SmolStr;

use super::decimal;
use crate::{Amount, Factor, diagnose::quote, limits, scalar};

/// The exact product of some factors: `digits × 10^-scale`.
#[derive(Debug, Clone)]
pub struct Multiplier {
    digits: Digits,
    scale: u32,
}

/// Nearly every product fits 128 bits, and so takes no allocation.
#[derive(Debug, Clone)]
enum Digits {
    Few(u128),
    Many(Box<BigUint>),
}

/// Those of the steps, a mastery's on XP, and every bonus.
const MAX_FACTORS: usize = 15 + limits::BONUSES;
const MAX_WHOLE_DIGITS: usize = 2 * MAX_FACTORS + 1;
const MAX_DECIMALS: usize = Factor::DECIMALS as usize * MAX_FACTORS;

impl Multiplier {
    pub const ONE: Self = Self {
        digits: Digits::Few(1),
        scale: 0,
    };

    #[inline]
    fn times(&self, digits: &Digits, scale: u32) -> Self {
        Self {
            digits: self.digits.product(digits),
            scale: self.scale + scale,
        }
    }

    pub fn is_one(&self) -> bool {
        *self == Self::ONE
    }

    /// `amount` times this, rounded half to even to a millionth. `None` if that is no [`Amount`], or is below zero.
    pub fn checked_apply(&self, amount: Amount) -> Option<Amount> {
        let millionths = u128::try_from(amount.millionths()).ok()?;
        let (quotient, remainder_against_half) =
            match (self.digits.times(millionths), power_of_ten(self.scale)) {
                (Digits::Few(product), Digits::Few(divisor)) => {
                    let quotient = product / divisor;
                    let remainder = product - quotient * divisor;
                    (quotient, remainder.cmp(&(divisor - remainder)))
                }
                (product, divisor) => {
                    let product = product.to_big();
                    let divisor = divisor.to_big();
                    let twice_remainder = &product % &divisor * 2_u8;
                    let quotient = u128::try_from(product / &divisor).ok()?;
                    (quotient, twice_remainder.cmp(&divisor))
                }
            };
        let rounds_up =
            remainder_against_half.is_gt() || (remainder_against_half.is_eq() && quotient % 2 == 1);
        i128::try_from(quotient)
            .ok()?
            .checked_add(rounds_up.into())
            .map(Amount::from_millionths)
    }

    /// As [`Self::checked_apply`], and also `None` past the most that one action may earn.
    pub fn apply_to_action(&self, amount: Amount) -> Option<Amount> {
        self.checked_apply(amount)
            .filter(|total| *total <= Amount::MAX_FROM_ONE_ACTION)
    }

    /// As [`Self::checked_apply`], for the amounts and factors of a checked rule book.
    pub fn apply(&self, amount: Amount) -> Amount {
        self.checked_apply(amount)
            .expect("a rule book is checked for the most that it can pay")
    }
}

impl Digits {
    #[inline]
    fn times(&self, by: u128) -> Self {
        match self {
            Self::Few(few) => match few.checked_mul(by) {
                Some(product) => Self::Few(product),
                None => Self::Many(Box::new(BigUint::from(*few) * by)),
            },
            Self::Many(many) => Self::Many(Box::new(&**many * by)),
        }
    }

    #[inline]
    fn product(&self, other: &Self) -> Self {
        match other {
            Self::Few(few) => self.times(*few),
            Self::Many(many) => Self::Many(Box::new(self.to_big() * &**many)),
        }
    }

    fn to_big(&self) -> BigUint {
        match self {
            Self::Few(few) => (*few).into(),
            Self::Many(many) => (**many).clone(),
        }
    }
}

#[inline]
fn power_of_ten(exponent: u32) -> Digits {
    match 10_u128.checked_pow(exponent) {
        Some(power) => Digits::Few(power),
        None => Digits::Many(Box::new(BigUint::from(10_u8).pow(exponent))),
    }
}

impl Mul<Factor> for Multiplier {
    type Output = Self;

    #[inline]
    fn mul(self, factor: Factor) -> Self {
        if factor.is_one() {
            return self;
        }
        let mut digits = factor.ten_thousandths();
        let mut scale = Factor::DECIMALS;
        while scale > 0 && digits.is_multiple_of(10) {
            digits /= 10;
            scale -= 1;
        }
        self.times(&Digits::Few(digits.into()), scale)
    }
}

impl Mul<&Self> for Multiplier {
    type Output = Self;

    fn mul(self, other: &Self) -> Self {
        self.times(&other.digits, other.scale)
    }
}

impl From<Factor> for Multiplier {
    fn from(factor: Factor) -> Self {
        Self::ONE * factor
    }
}

impl FromIterator<Factor> for Multiplier {
    fn from_iter<I: IntoIterator<Item = Factor>>(factors: I) -> Self {
        factors.into_iter().fold(Self::ONE, Mul::mul)
    }
}

impl Ord for Multiplier {
    fn cmp(&self, other: &Self) -> Ordering {
        let scale = self.scale.max(other.scale);
        let aligned = |number: &Self| number.digits.product(&power_of_ten(scale - number.scale));
        match (aligned(self), aligned(other)) {
            (Digits::Few(own), Digits::Few(other)) => own.cmp(&other),
            (own, other) => own.to_big().cmp(&other.to_big()),
        }
    }
}

/// By its text, since `1.50` and `1.5` are equal.
impl Hash for Multiplier {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text().hash(state);
    }
}

impl PartialOrd for Multiplier {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Multiplier {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Multiplier {}

impl FromStr for Multiplier {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let digits = || whole.bytes().chain(fraction.bytes());
        if !(1..=MAX_WHOLE_DIGITS).contains(&whole.len())
            || fraction.len() > MAX_DECIMALS
            || !digits().all(|byte| byte.is_ascii_digit())
        {
            return Err(format!("{} is not a multiplier", quote(text)));
        }
        let few = digits().try_fold(0_u128, |sum, byte| {
            sum.checked_mul(10)?.checked_add((byte - b'0').into())
        });
        let many = || digits().fold(BigUint::ZERO, |sum, byte| sum * 10_u8 + (byte - b'0'));
        let digits = few.map_or_else(|| Digits::Many(Box::new(many())), Digits::Few);
        Ok(Self {
            digits,
            scale: fraction.len() as u32,
        })
    }
}

impl Multiplier {
    /// Appends it as it shows.
    pub fn write_digits(&self, out: &mut Vec<u8>) {
        match self.signed_digits() {
            Some(digits) => decimal::write(out, digits, self.scale),
            None => out.extend_from_slice(self.text().as_bytes()),
        }
    }

    fn text(&self) -> SmolStr {
        match self.signed_digits() {
            Some(digits) => decimal::format(digits, self.scale),
            None => {
                let digits = self.digits.to_big().to_string();
                decimal::place_point(false, &digits, self.scale as usize)
            }
        }
    }

    fn signed_digits(&self) -> Option<i128> {
        match self.digits {
            Digits::Few(few) => few.try_into().ok(),
            Digits::Many(_) => None,
        }
    }
}

impl fmt::Display for Multiplier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text())
    }
}

impl Serialize for Multiplier {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text())
    }
}

impl<'de> Deserialize<'de> for Multiplier {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar::read(deserializer, "a multiplier", |scalar| scalar.text().parse())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn product(factor: &str, times: usize) -> Multiplier {
        (0..times).fold(Multiplier::ONE, |product, _| {
            product * factor.parse::<Factor>().unwrap()
        })
    }

    #[test]
    fn halves_round_to_even() {
        let halved = |millionths| {
            product("0.5", 1)
                .apply(Amount::from_millionths(millionths))
                .millionths()
        };
        assert_eq!([1, 2, 3, 5, 7].map(halved), [0, 1, 2, 2, 4]);
    }

    #[test]
    fn fourteen_fine_factors_lose_no_digit() {
        let multiplier = product("1.0001", 14);
        let binomial_coefficients = "1.00140091036410012002300334323003200210010364009100140001";
        assert_eq!(multiplier.to_string(), binomial_coefficients);
        assert_eq!(binomial_coefficients.parse(), Ok(multiplier.clone()));
        assert_eq!(
            multiplier
                .apply(Amount::whole(1_000_000_000_000))
                .to_string(),
            "1001400910364.10012"
        );
    }

    #[test]
    fn the_longest_products_are_read_back_whole() {
        for factor in ["0.0001", "99.9999", "100"] {
            let longest = product(factor, MAX_FACTORS);
            assert_eq!(longest.to_string().parse(), Ok(longest));
        }
        let cancelled = product("0.0625", 50) * &product("16", 50);
        assert_eq!(cancelled.to_string(), "1");
        assert_eq!(cancelled.apply(Amount::whole(7)), Amount::whole(7));
    }

    #[test]
    fn a_product_too_large_for_an_amount_is_none() {
        assert_eq!(
            product("99.9999", 15).checked_apply(Amount::whole(1_000_000_000_000)),
            None
        );
    }
}
