//! Values as spreadsheets write them. A value that could mean two things is refused.

use std::str::FromStr;

use tollgate_events::diagnose::quote;

/// Which mark stands before the decimals. The other one, or a space, may group thousands.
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

impl DecimalMark {
    /// Rewrites `cell` as JSON would spell it. Text that is not a number is returned as it is, for the caller to refuse.
    ///
    /// If no mark is `stated`, it is a point, and a cell that another locale would read differently is refused.
    pub fn normalise(cell: &str, stated: Option<Self>, separator: u8) -> Result<String, String> {
        let cell = cell
            .strip_prefix('+')
            .filter(|rest| !rest.starts_with('-'))
            .unwrap_or(cell);
        let Some(stated) = stated else {
            let differs_with = |mark: Self| mark.read(cell).is_some_and(|number| number != cell);
            if differs_with(Self::Point)
                || (differs_with(Self::Comma) && (separator == b';' || cell.contains(',')))
            {
                return Err(format!(
                    "the meaning of {} depends on the locale; pass `--decimal point` or `--decimal comma`",
                    quote(cell)
                ));
            }
            return Ok(cell.into());
        };
        match stated.read(cell) {
            Some(number) => Ok(number),
            None if cell.contains(['.', ',']) => {
                let mark = if stated == Self::Point {
                    "point"
                } else {
                    "comma"
                };
                Err(format!(
                    "{} is not a number with a decimal {mark}",
                    quote(cell)
                ))
            }
            None => Ok(cell.into()),
        }
    }

    fn read(self, cell: &str) -> Option<String> {
        let (mark, group_mark) = if self == Self::Point {
            ('.', ',')
        } else {
            (',', '.')
        };
        let (sign, unsigned) = cell
            .strip_prefix('-')
            .map_or(("", cell), |rest| ("-", rest));
        let (mantissa, exponent) =
            unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        let (whole, fraction) = mantissa
            .split_once(mark)
            .map_or((mantissa, None), |(a, b)| (a, Some(b)));
        let groups: Vec<_> = whole
            .split([group_mark, ' ', '\u{a0}', '\u{202f}', '\''])
            .collect();
        let (first, rest) = groups.split_first()?;
        let is_grouped = first.len() <= 3
            && !first.starts_with('0')
            && rest.iter().all(|group| group.len() == 3);
        let is_valid = groups.iter().copied().chain(fraction).all(is_digits)
            && (rest.is_empty() || is_grouped);
        let fraction = fraction
            .map(|digits| format!(".{digits}"))
            .unwrap_or_default();
        is_valid.then(|| format!("{sign}{}{fraction}{exponent}", groups.concat()))
    }
}

/// True or false, as spreadsheets and databases export them.
pub(crate) fn parse_bool(cell: &str) -> Option<bool> {
    match cell.to_ascii_lowercase().as_str() {
        "true" | "t" | "yes" | "1" => Some(true),
        "false" | "f" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// Refuses an id or a time that a spreadsheet has rounded to something like `7.66E+16`.
pub fn check_not_rounded(cell: &str) -> Result<&str, String> {
    let is_rounded = cell
        .split_once("E+")
        .or_else(|| cell.split_once("e+"))
        .is_some_and(|(mantissa, exponent)| {
            mantissa
                .splitn(2, ['.', ','])
                .chain([exponent])
                .all(is_digits)
        });
    if is_rounded {
        return Err(format!(
            "{} is a number that a spreadsheet has rounded; export again with this column as text",
            quote(cell)
        ));
    }
    Ok(cell)
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
