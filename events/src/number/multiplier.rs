use std::{cmp::Ordering, fmt, ops::Mul, str::FromStr};

use ruint::aliases::U384;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smol_str::SmolStr;

use super::decimal;
use crate::{Amount, Factor, diagnose::quote, scalar};

/// The exact product of some factors: `digits × 10^-scale`.
///
/// Fifteen factors of six digits and an amount of eighteen make 108 digits, and 384 bits hold 115.
#[derive(Debug, Clone, Copy)]
pub struct Multiplier {
    digits: U384,
    scale: u32,
}

/// Of the largest and the finest product of fifteen factors.
const MAX_WHOLE_DIGITS: usize = 31;
const MAX_DECIMALS: usize = 60;

impl Multiplier {
    pub const ONE: Self = Self {
        digits: U384::ONE,
        scale: 0,
    };

    /// `amount` times this, rounded half to even to a millionth. `None` if that is no [`Amount`].
    pub fn checked_apply(self, amount: Amount) -> Option<Amount> {
        if let Some(applied) = self.apply_in_64_bits(amount) {
            return Some(applied);
        }
        let product = self
            .digits
            .checked_mul(U384::try_from(amount.millionths()).ok()?)?;
        let divisor = power_of_ten(self.scale);
        let (quotient, remainder) = product.div_rem(divisor);
        let rounds_up = rounds_up((remainder << 1_usize).cmp(&divisor), quotient.bit(0));
        i128::try_from(quotient)
            .ok()?
            .checked_add(rounds_up.into())
            .map(Amount::from_millionths)
    }

    /// The quick way, for ordinary amounts. `None` where the product needs more than 64 bits.
    fn apply_in_64_bits(self, amount: Amount) -> Option<Amount> {
        let product = u64::try_from(self.digits)
            .ok()?
            .checked_mul(amount.millionths().try_into().ok()?)?;
        let divisor = 10_u64.checked_pow(self.scale)?;
        let quotient = product / divisor;
        let remainder = product % divisor;
        let rounds_up = rounds_up(remainder.cmp(&(divisor - remainder)), quotient % 2 == 1);
        Some(Amount::from_millionths(
            i128::from(quotient) + i128::from(rounds_up),
        ))
    }

    /// As [`Self::checked_apply`], for the amounts and factors of a checked rule book.
    pub fn apply(self, amount: Amount) -> Amount {
        self.checked_apply(amount)
            .expect("a rule book is checked for the most that it can pay")
    }
}

fn rounds_up(remainder_against_half: Ordering, is_odd: bool) -> bool {
    remainder_against_half.is_gt() || (remainder_against_half.is_eq() && is_odd)
}

fn times(digits: U384, by: U384) -> Option<U384> {
    match (u64::try_from(digits), u64::try_from(by)) {
        (Ok(digits), Ok(by)) => Some(U384::from(u128::from(digits) * u128::from(by))),
        _ => digits.checked_mul(by),
    }
}

fn power_of_ten(exponent: u32) -> U384 {
    match 10_u128.checked_pow(exponent) {
        Some(power) => U384::from(power),
        None => U384::from(10).pow(U384::from(exponent)),
    }
}

impl Mul<Factor> for Multiplier {
    type Output = Self;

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
        let digits = times(self.digits, U384::from(digits)).expect("fifteen factors fit");
        Self {
            digits,
            scale: self.scale + scale,
        }
    }
}

impl From<Factor> for Multiplier {
    fn from(factor: Factor) -> Self {
        Self::ONE * factor
    }
}

impl Ord for Multiplier {
    fn cmp(&self, other: &Self) -> Ordering {
        let scale = self.scale.max(other.scale);
        let aligned = |number: &Self| {
            times(number.digits, power_of_ten(scale - number.scale))
                .expect("the whole digits and the decimals fit")
        };
        aligned(self).cmp(&aligned(other))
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
        let digits = match digits().try_fold(0_u64, |sum, byte| {
            sum.checked_mul(10)?.checked_add((byte - b'0').into())
        }) {
            Some(few) => U384::from(few),
            None => digits().fold(U384::ZERO, |sum, byte| {
                sum * U384::from(10) + U384::from(byte - b'0')
            }),
        };
        Ok(Self {
            digits,
            scale: fraction.len() as u32,
        })
    }
}

impl Multiplier {
    /// Appends it as it shows.
    pub fn write_digits(self, out: &mut Vec<u8>) {
        match i128::try_from(self.digits) {
            Ok(digits) => decimal::write(out, digits, self.scale),
            Err(_) => out.extend_from_slice(self.text().as_bytes()),
        }
    }

    fn text(self) -> SmolStr {
        match i128::try_from(self.digits) {
            Ok(digits) => decimal::format(digits, self.scale),
            Err(_) => decimal::place_point(false, &self.digits.to_string(), self.scale as usize),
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
        assert_eq!(binomial_coefficients.parse(), Ok(multiplier));
        assert_eq!(
            multiplier
                .apply(Amount::whole(1_000_000_000_000))
                .to_string(),
            "1001400910364.10012"
        );
    }

    #[test]
    fn a_product_too_large_for_an_amount_is_none() {
        assert_eq!(
            product("99.9999", 15).checked_apply(Amount::whole(1_000_000_000_000)),
            None
        );
    }
}
