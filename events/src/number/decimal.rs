//! Decimal text to scaled integers, and back.

use std::ops::RangeInclusive;

use smol_str::{SmolStr, SmolStrBuilder};

use crate::diagnose::quote;

/// A number times a power of ten, rounded down.
#[derive(Debug, PartialEq)]
pub(crate) struct Scaled {
    pub floor: i128,
    /// Whether rounding dropped nothing.
    pub exact: bool,
}

/// Reads `text`, in any form that JSON allows, as a count of `10^-scale`.
#[inline]
pub(crate) fn parse(text: &str, scale: u32) -> Result<Scaled, String> {
    match short_and_exact(text, scale) {
        Some(floor) => Ok(Scaled { floor: floor.into(), exact: true }),
        None => parse_any(text, scale),
    }
}

fn parse_any(text: &str, scale: u32) -> Result<Scaled, String> {
    let not_a_number = || format!("{} is not a number", quote(text));
    let too_large = || format!("{} is too large", quote(text));
    let all_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());

    let unsigned = text.strip_prefix('-');
    let negative = unsigned.is_some();
    let unsigned = unsigned.unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    if !all_digits(whole) || !all_digits(fraction) {
        return Err(not_a_number());
    }
    let exponent: i32 = exponent.parse().map_err(|_| not_a_number())?;

    // How many digits stand left of the point once it has moved.
    let mut places = whole.len() as i64 + i64::from(exponent) + i64::from(scale);
    let mut magnitude = 0_i128;
    let mut exact = true;
    for digit in whole.bytes().chain(fraction.bytes()).map(|byte| i128::from(byte - b'0')) {
        if places > 0 {
            magnitude = magnitude.checked_mul(10).and_then(|m| m.checked_add(digit)).ok_or_else(too_large)?;
            places -= 1;
        } else {
            exact &= digit == 0;
        }
    }
    if magnitude != 0 && places > 0 {
        let power = u32::try_from(places).ok().and_then(|places| 10_i128.checked_pow(places));
        magnitude = power.and_then(|power| magnitude.checked_mul(power)).ok_or_else(too_large)?;
    }
    let floor = if negative { -magnitude - i128::from(!exact) } else { magnitude };
    Ok(Scaled { floor, exact })
}

/// Most numbers have a few digits, no sign, no exponent, and no more decimals than `scale`.
#[inline]
pub(crate) fn short_and_exact(text: &str, scale: u32) -> Option<u64> {
    let (mut digits, mut point) = (0_u64, None);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits.checked_mul(10)?.checked_add((byte - b'0').into())?,
            b'.' if point.is_none() && index > 0 && index + 1 < text.len() => point = Some(index),
            _ => return None,
        }
    }
    let decimals = point.map_or(0, |point| text.len() - point - 1);
    let shift = scale.checked_sub(decimals.try_into().ok()?).filter(|_| !text.is_empty())?;
    digits.checked_mul(10_u64.checked_pow(shift)?)
}

/// As [`parse`], for a number that must not be rounded.
pub(crate) fn parse_exact(text: &str, scale: u32) -> Result<i128, String> {
    match parse(text, scale)? {
        Scaled { floor, exact: true } => Ok(floor),
        _ if scale == 0 => Err(format!("{} is not a whole number", quote(text))),
        _ => Err(format!("{} has more than {scale} decimals", quote(text))),
    }
}

/// Checks a scaled number against a range of whole ones.
#[inline(always)]
pub(crate) fn within(text: &str, scaled: i128, scale: u32, range: RangeInclusive<i64>) -> Result<(), String> {
    let (low, high) = range.into_inner();
    let unit = 10_i128.pow(scale);
    if scaled < i128::from(low) * unit || scaled > i128::from(high) * unit {
        return Err(format!("{} is outside the limits, {low} to {high}", quote(text)));
    }
    Ok(())
}

/// `scaled × 10^-scale` in its shortest form.
pub(crate) fn format(scaled: i128, scale: u32) -> SmolStr {
    let mut buffer = itoa::Buffer::new();
    // Dividing in 128 bits is slow, and almost never needed.
    let digits = match u64::try_from(scaled.unsigned_abs()) {
        Ok(small) => buffer.format(small),
        Err(_) => buffer.format(scaled.unsigned_abs()),
    };
    place_point(scaled < 0, digits, scale as usize)
}

/// Appends what [`format`] gives.
#[inline]
pub(crate) fn write(out: &mut Vec<u8>, scaled: i128, mut scale: u32) {
    /// Twenty digits and a point.
    const MOST_BYTES: usize = 21;
    let (Ok(mut left), ..20) = (u64::try_from(scaled), scale) else {
        return out.extend_from_slice(format(scaled, scale).as_bytes());
    };
    while scale > 0 && left % 10 == 0 {
        (left, scale) = (left / 10, scale - 1);
    }
    let digits = (left.checked_ilog10().unwrap_or(0).max(scale) + 1) as usize;
    let (start, end) = (out.len(), out.len() + digits + usize::from(scale > 0));
    // A fixed length is copied with no call.
    out.extend_from_slice(&[b'.'; MOST_BYTES]);
    out.truncate(end);
    for (place, byte) in (0..).zip(out[start..].iter_mut().rev()) {
        if scale == 0 || place != scale {
            (*byte, left) = (b'0' + (left % 10) as u8, left / 10);
        }
    }
}

pub(crate) fn place_point(negative: bool, digits: &str, scale: usize) -> SmolStr {
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    let mut text = SmolStrBuilder::new();
    if negative {
        text.push('-');
    }
    text.push_str(if whole.is_empty() { "0" } else { whole });
    let significant =
        &fraction[..fraction.bytes().rposition(|digit| digit != b'0').map_or(0, |last| last + 1)];
    if !significant.is_empty() {
        text.push('.');
        (fraction.len()..scale).for_each(|_| text.push('0'));
        text.push_str(significant);
    }
    text.finish()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn text_is_read_exactly_or_rounded_down() {
        for (text, floor, exact) in [
            ("12.5", 12_500_000, true),
            ("0.1e1", 1_000_000, true),
            ("1E-6", 1, true),
            ("0e999999", 0, true),
            ("1.0000000000000000000000000000000000000000000", 1_000_000, true),
            ("0.29999999999", 299_999, false),
            ("-0.0000001", -1, false),
            ("1e-999", 0, false),
        ] {
            assert_eq!(parse(text, 6), Ok(Scaled { floor, exact }), "{text}");
        }
    }

    #[test]
    fn what_is_no_number_is_named() {
        for text in ["NaN", "Infinity", "1e999", "", "-", "1.", ".5", "1,5", "0x10", "1e", " 1", "--1", "+1"]
        {
            assert!(parse(text, 6).unwrap_err().contains(&format!("`{text}`")), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn formatting_and_parsing_round_trip(scaled in -i128::MAX.., shift in 0..127_u32, scale in 0..24_u32) {
            let scaled = scaled >> shift;
            prop_assert_eq!(parse_exact(&format(scaled, scale), scale), Ok(scaled));
            let mut written = Vec::new();
            write(&mut written, scaled, scale);
            prop_assert_eq!(String::from_utf8(written).unwrap(), format(scaled, scale));
        }
    }
}
