//! One number's text, as each locale reads it.

use std::{fmt, str::FromStr};

use crate::cell::is_digits;

const SPACES: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '\u{2019}'];

/// Which mark stands before the decimals. The other one, a space or an apostrophe may group the digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl FromStr for DecimalMark {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "point" => Ok(Self::Point),
            "comma" => Ok(Self::Comma),
            _ => Err("expected `point` or `comma`"),
        }
    }
}

impl fmt::Display for DecimalMark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Point => "point",
            Self::Comma => "comma",
        })
    }
}

impl DecimalMark {
    /// `text` with a decimal point and no groups, if it is a number under this mark.
    pub(crate) fn read(self, text: &str) -> Option<String> {
        let (mark, group_mark) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        let (sign, unsigned) = split_sign(text);
        let (mantissa, exponent) =
            unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        let (whole, fraction) = match mantissa.split_once(mark) {
            // Oracle leaves out the zero.
            Some(("", fraction)) => ("0", Some(fraction)),
            Some((whole, fraction)) => (whole, Some(fraction)),
            None => (mantissa, None),
        };
        let groups: Vec<_> = whole
            .split(|c| c == group_mark || SPACES.contains(&c))
            .collect();
        let is_valid = groups.iter().copied().chain(fraction).all(is_digits)
            && (groups.len() == 1 || (exponent.is_empty() && is_grouped(&groups)))
            && (exponent.is_empty() || exponent[1..].parse::<i32>().is_ok());
        let point = if fraction.is_some() { "." } else { "" };
        let fraction = fraction.unwrap_or_default();
        is_valid.then(|| format!("{sign}{}{point}{fraction}{exponent}", groups.concat()))
    }
}

/// Accounts put brackets around what is below zero.
fn split_sign(text: &str) -> (&'static str, &str) {
    let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
    match text.strip_prefix(['-', '\u{2212}']).or_else(bracketed) {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    }
}

/// In threes, or as in India: twos, and then a three.
fn is_grouped(groups: &[&str]) -> bool {
    let [first, middle @ .., last] = groups else {
        return false;
    };
    let fits = |size| first.len() <= size && middle.iter().all(|group| group.len() == size);
    !first.starts_with('0') && last.len() == 3 && (fits(3) || fits(2))
}

/// Whether a number such as `7.66E+16` has lost digits to fit a column.
///
/// Programs that shorten nothing write `1e+06`, `1.5e+07`, `1.2E7` or `1.5E+3`. A spreadsheet writes a capital `E`, a
/// sign and two digits. C's `%g`, and so MySQL and awk, cut a number to six digits.
pub(crate) fn has_lost_digits(number: &str) -> bool {
    let Some((mantissa, exponent)) = number.split_once(['e', 'E']) else {
        return false;
    };
    let Some(exponent) = exponent
        .strip_prefix('+')
        .filter(|digits| digits.len() >= 2)
    else {
        return false;
    };
    let decimals = mantissa
        .split_once('.')
        .map_or(0, |(_, digits)| digits.len());
    let shows_every_digit = exponent
        .parse()
        .is_ok_and(|places: usize| decimals >= places);
    let is_shortened = if number.contains('E') {
        decimals > 0
    } else {
        decimals == 5
    };
    is_shortened && !shows_every_digit
}
