//! Values as spreadsheets and databases write them. A value that could mean two things is refused.

use serde::{Deserialize, Serialize};
use tollgate_events::diagnose::quote;

/// What databases and their clients print for no value. `None`, `NA` and `nan` are also people's names.
const NULLS: [&str; 8] = [
    "NULL", "null", r"\N", "(NULL)", "(null)", "[NULL]", "<null>", "<NA>",
];
const FORMULA_ERRORS: [&str; 7] = [
    "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!",
];
/// How many digits of a number a spreadsheet keeps.
const SHEET_DIGITS: usize = 15;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cell {
    /// Text with no quotes around it, which may stand for no value.
    Bare(String),
    Quoted(String),
    /// With a decimal point and no groups: a workbook's own, or text that [`crate::Numbers`] has read.
    Number(String),
    /// A workbook's date, which has no offset.
    Date(String),
    /// Why it cannot be used. That matters only if its column is read.
    Bad(String),
}

impl Cell {
    pub(crate) const EMPTY: Self = Self::Bare(String::new());

    pub(crate) fn as_str(&self) -> &str {
        let (Self::Bare(text)
        | Self::Quoted(text)
        | Self::Number(text)
        | Self::Date(text)
        | Self::Bad(text)) = self;
        text
    }

    /// Whether it is empty, or a database's null.
    pub fn is_blank(&self) -> bool {
        self.as_str().is_empty() || matches!(self, Self::Bare(text) if NULLS.contains(&&**text))
    }

    pub fn text(&self) -> Result<&str, String> {
        match self {
            Self::Bad(why) => Err(why.clone()),
            _ => Ok(self.as_str()),
        }
    }

    /// An id or a time, where every character counts.
    pub fn exact(&self) -> Result<&str, String> {
        let text = self.text()?;
        match self {
            Self::Date(_) => Err(format!(
                "{} is a workbook's date, which is no id and has no offset; write it as text",
                quote(text)
            )),
            Self::Number(_) if text.len() > SHEET_DIGITS && is_digits(text) => Err(rounded(text)),
            _ if FORMULA_ERRORS.contains(&text) => Err(formula_error(text)),
            _ => check_not_rounded(text),
        }
    }

    pub fn player(&self) -> Result<&str, String> {
        // A program that quotes every cell quotes its nulls too.
        if NULLS.contains(&self.as_str()) {
            return Err(format!("{} is a database's null", quote(self.as_str())));
        }
        self.exact().and_then(check_not_float)
    }

    /// True or false, as spreadsheets and databases export them.
    pub(crate) fn flag(&self) -> Option<bool> {
        match self.as_str().to_ascii_lowercase().as_str() {
            "true" | "t" | "yes" | "1" => Some(true),
            "false" | "f" | "no" | "0" => Some(false),
            _ => None,
        }
    }
}

/// Refuses an id or a time that a spreadsheet has turned into something like `7.66E+16`.
pub fn check_not_rounded(text: &str) -> Result<&str, String> {
    let is_rounded = text
        .split_once("E+")
        .or_else(|| text.split_once("e+"))
        .is_some_and(|(mantissa, exponent)| {
            mantissa
                .splitn(2, ['.', ','])
                .chain([exponent])
                .all(is_digits)
        });
    if is_rounded {
        return Err(rounded(text));
    }
    Ok(text)
}

/// Refuses an id such as `123.0`. A data frame makes floats of a column of numbers that has gaps.
pub fn check_not_float(text: &str) -> Result<&str, String> {
    if text.strip_suffix(".0").is_some_and(is_digits) {
        return Err(format!(
            "{} is an id that has been through a float; export this column as text",
            quote(text)
        ));
    }
    Ok(text)
}

pub(crate) fn rounded(text: &str) -> String {
    format!(
        "{} is a number that a spreadsheet has rounded; export again with this column as text",
        quote(text)
    )
}

pub(crate) fn formula_error(text: &str) -> String {
    format!("{} is a formula's error", quote(text))
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
