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
        Some(floor) => Ok(Scaled {
            floor: floor.into(),
            exact: true,
        }),
        None => parse_any(text, scale),
    }
}

fn parse_any(text: &str, scale: u32) -> Result<Scaled, String> {
    let not_a_number = || format!("{} is not a number", quote(text));
    let too_large = || format!("{} is too large", quote(text));
    let all_digits =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());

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
    for digit in whole
        .bytes()
        .chain(fraction.bytes())
        .map(|byte| i128::from(byte - b'0'))
    {
        if places > 0 {
            magnitude = magnitude
                .checked_mul(10)
                .and_then(|m| m.checked_add(digit))
                .ok_or_else(too_large)?;
            places -= 1;
        } else {
            exact &= digit == 0;
        }
    }
    if magnitude != 0 && places > 0 {
        let power = u32::try_from(places)
            .ok()
            .and_then(|places| 10_i128.checked_pow(places));
        magnitude = power
            .and_then(|power| magnitude.checked_mul(power))
            .ok_or_else(too_large)?;
    }
    let floor = if negative {
        -magnitude - i128::from(!exact)
    } else {
        magnitude
    };
    Ok(Scaled { floor, exact })
}

/// Most numbers have a few digits, no sign, no exponent, and no more decimals than `scale`.
#[inline]
pub(crate) fn short_and_exact(text: &str, scale: u32) -> Option<u64> {
    let mut digits = 0_u64;
    let mut point = None;
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits.checked_mul(10)?.checked_add((byte - b'0').into())?,
            b'.' if point.is_none() && index > 0 && index + 1 < text.len() => point = Some(index),
            _ => return None,
        }
    }
    let decimals = point.map_or(0, |point| text.len() - point - 1);
    let shift = scale
        .checked_sub(decimals.try_into().ok()?)
        .filter(|_| !text.is_empty())?;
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
pub(crate) fn within(
    text: &str,
    scaled: i128,
    scale: u32,
    range: RangeInclusive<i64>,
) -> Result<(), String> {
    let (low, high) = range.into_inner();
    let unit = 10_i128.pow(scale);
    if scaled < i128::from(low) * unit || scaled > i128::from(high) * unit {
        return Err(format!(
            "{} is outside the limits, {low} to {high}",
            quote(text)
        ));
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

/// Appends what [`format`] gives. Inlined, so that it divides by constants.
#[inline(always)]
pub(crate) fn write(out: &mut Vec<u8>, scaled: i128, scale: u32) {
    match (u64::try_from(scaled), 8_u32.checked_sub(scale)) {
        (Ok(small), Some(padding)) if small < 10_u64.pow(8 + scale) => {
            let unit = 10_u64.pow(scale);
            write_short(out, small / unit, small % unit * 10_u64.pow(padding));
        }
        _ => out.extend_from_slice(format(scaled, scale).as_bytes()),
    }
}

/// Each part has eight digits. Lengths vary from one number to the next, so there is no branch to guess wrongly.
fn write_short(out: &mut Vec<u8>, whole: u64, fraction: u64) {
    const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
    let whole = eight_digits(whole);
    let fraction = eight_digits(fraction);
    let blanks = (whole.trailing_zeros() / 8).min(7) as usize;
    let decimals = 8 - (fraction.leading_zeros() / 8) as usize;
    let point = out.len() + 8 - blanks;
    out.extend_from_slice(&((whole | ZEROS) >> (8 * blanks)).to_le_bytes());
    out.truncate(point);
    out.push(b'.');
    out.extend_from_slice(&(fraction | ZEROS).to_le_bytes());
    out.truncate(point + usize::from(decimals > 0) + decimals);
}

/// A digit in each byte, and the first in the lowest. Each step halves every lane, dividing by a product and a shift.
fn eight_digits(number: u64) -> u64 {
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let hundreds = ((fours * 5243) >> 19) & 0x0000_007f_0000_007f;
    let twos = hundreds | ((fours - 100 * hundreds) << 16);
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | ((twos - 10 * tens) << 8)
}

pub(crate) fn place_point(negative: bool, digits: &str, scale: usize) -> SmolStr {
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    let mut text = SmolStrBuilder::new();
    if negative {
        text.push('-');
    }
    text.push_str(if whole.is_empty() { "0" } else { whole });
    let significant = &fraction[..fraction
        .bytes()
        .rposition(|digit| digit != b'0')
        .map_or(0, |last| last + 1)];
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
    fn every_value_of_a_lane_gives_its_digits() {
        for number in (0..10_000).flat_map(|lane| [lane * 10_001, lane * 10_000 + 9999 - lane]) {
            let digits = eight_digits(number).to_le_bytes().map(|digit| digit + b'0');
            assert_eq!(digits, format!("{number:08}").as_bytes());
        }
    }

    #[test]
    fn a_number_is_written_as_it_is_formatted_at_every_length() {
        let near_powers =
            (0..19).flat_map(|power| [-1, 0, 1].map(|step| 10_i128.pow(power) + step));
        for scaled in near_powers {
            for scale in 0..10 {
                let mut written = b"x".to_vec();
                write(&mut written, scaled, scale);
                assert_eq!(
                    String::from_utf8(written).unwrap(),
                    format!("x{}", format(scaled, scale))
                );
            }
        }
    }

    #[test]
    fn text_is_read_exactly_or_rounded_down() {
        for (text, floor, exact) in [
            ("12.5", 12_500_000, true),
            ("0.1e1", 1_000_000, true),
            ("1E-6", 1, true),
            ("0e999999", 0, true),
            (
                "1.0000000000000000000000000000000000000000000",
                1_000_000,
                true,
            ),
            ("0.29999999999", 299_999, false),
            ("-0.0000001", -1, false),
            ("1e-999", 0, false),
        ] {
            assert_eq!(parse(text, 6), Ok(Scaled { floor, exact }), "{text}");
        }
    }

    #[test]
    fn what_is_no_number_is_named() {
        for text in [
            "NaN", "Infinity", "1e999", "", "-", "1.", ".5", "1,5", "0x10", "1e", " 1", "--1", "+1",
        ] {
            assert!(
                parse(text, 6).unwrap_err().contains(&format!("`{text}`")),
                "{text}"
            );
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
