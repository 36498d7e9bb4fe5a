use std::{fmt, str::FromStr};

use chrono::{DateTime, Datelike, SecondsFormat};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Measure, diagnose::quote, number::decimal, scalar};

/// An instant, in microseconds since 1970: what Postgres can hold exactly.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Timestamp(i64);

const MICROS_A_SECOND: i64 = 1_000_000;
const EARLIEST: Timestamp = Timestamp(-62_135_596_800 * MICROS_A_SECOND);
/// The year 9900, which leaves room to add the longest duration and still have four digits.
const LATEST: Timestamp = Timestamp(250_246_627_200 * MICROS_A_SECOND);
/// As seconds this is the year 5138 and as milliseconds 1973, so larger numbers are milliseconds.
const FIRST_MILLISECONDS: i128 = 100_000_000_000;
/// As databases, Java and HTTP print times, once each comma is a point and `UTC` is `Z`. A space may be left out.
const SPELLINGS: [&str; 8] = [
    "%Y-%m-%dT%H:%M:%S%.f %#z",
    "%Y-%m-%d %H:%M:%S%.f %#z",
    "%Y-%m-%dT%H:%M %#z",
    "%Y-%m-%d %H:%M %#z",
    "%Y%m%dT%H%M%S%.f%#z",
    "%Y/%m/%d %H:%M:%S%.f %#z",
    "%a %b %d %H:%M:%S %#z %Y",
    "%a. %d %b %Y %H:%M:%S %#z",
];

impl Timestamp {
    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    pub const fn micros(self) -> i64 {
        self.0
    }

    pub fn plus_s(self, seconds: impl Into<i64>) -> Self {
        Self(self.0 + seconds.into() * MICROS_A_SECOND)
    }

    pub fn plus(self, seconds: Measure) -> Self {
        Self(self.0 + seconds.millionths())
    }

    /// Negative when `earlier` is in fact later.
    pub fn seconds_since(self, earlier: Self) -> Measure {
        Measure::from_millionths(self.0 - earlier.0)
    }

    /// Whether `self` is in the `window_s` seconds before `now`. Age 0 is, and exactly `window_s` is not.
    pub fn is_within(self, window_s: impl Into<i64>, now: Self) -> bool {
        now < self.plus_s(window_s)
    }

    /// Whether a sender may use this time. Times that the rules work out may lie a little beyond.
    pub fn is_plausible(self) -> bool {
        (EARLIEST..LATEST).contains(&self)
    }

    fn rfc3339(self) -> Option<String> {
        DateTime::from_timestamp_micros(self.0)
            .map(|time| time.to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }

    fn from_unix(text: &str) -> Option<Self> {
        let mut micros = decimal::parse(text, 6).ok()?.floor;
        if micros >= FIRST_MILLISECONDS * i128::from(MICROS_A_SECOND) {
            micros /= 1000;
        }
        i64::try_from(micros)
            .ok()
            .filter(|micros| *micros >= 0)
            .map(Self)
    }

    /// Only spellings that state their offset. An abbreviation such as `CST` stands for several.
    fn from_other_spelling(text: &str) -> Option<Self> {
        // Java adds the zone's name in brackets, and Go its abbreviation. The offset before either decides.
        let text = match text.strip_suffix(']') {
            Some(rest) => rest.rsplit_once('[')?.0,
            None => text,
        };
        let text = match text.rsplit_once(' ') {
            Some((rest, name))
                if name.bytes().all(|byte| byte.is_ascii_uppercase())
                    && rest.rsplit(' ').next()?.starts_with(['+', '-']) =>
            {
                rest
            }
            _ => text,
        };
        let text = ["UTC", "GMT"]
            .into_iter()
            .fold(text.replace(',', "."), |text, name| {
                text.replace(&format!("{name}+"), "+")
                    .replace(&format!("{name}-"), "-")
                    .replace(name, "Z")
            });
        let time = SPELLINGS
            .iter()
            .find_map(|spelling| DateTime::parse_from_str(&text, spelling).ok())?;
        // chrono would take `26-01-05` for a day of the year 26.
        (time.year() >= 1000).then(|| Self(time.timestamp_micros()))
    }
}

impl FromStr for Timestamp {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(time) = DateTime::parse_from_rfc3339(text) {
            return Ok(Self(time.timestamp_micros()));
        }
        Self::from_unix(text)
            .or_else(|| Self::from_other_spelling(text))
            .ok_or_else(|| {
                let cause = match Self::from_other_spelling(&format!("{text}Z")) {
                    Some(_) => ", since it has no offset",
                    None => "",
                };
                format!(
                    "{} is not a time{cause}; use RFC 3339 with an offset, such as \
                     2026-01-05T10:00:00Z, or Unix seconds or milliseconds",
                    quote(text)
                )
            })
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rfc3339() {
            Some(text) => f.pad(&text),
            None => write!(f, "{} microseconds after 1970", self.0),
        }
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return self.0.serialize(serializer);
        }
        match self.rfc3339() {
            Some(text) => serializer.serialize_str(&text),
            None => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return i64::deserialize(deserializer).map(Self);
        }
        scalar::read(deserializer, "a time", |scalar| scalar.text().parse())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_instant_is_the_same_instant() {
        for spelling in [
            r#""2026-01-05T10:00:00.5Z""#,
            r#""2026-01-05 11:00:00.500+01:00""#,
            r#""2026-01-05t10:00:00.500000123z""#,
            "1767607200.5",
            "1767607200500",
            "1.7676072005e12",
            r#""1767607200500""#,
        ] {
            let time: Timestamp = serde_json::from_str(spelling).unwrap();
            assert_eq!(time.to_string(), "2026-01-05T10:00:00.500Z", "{spelling}");
        }
    }

    #[test]
    fn a_time_without_an_offset_is_not_guessed() {
        for text in [
            "2026-01-05T10:00:00",
            "2026-01-05",
            "05/01/2026 10:00",
            "-1",
            "1e999",
            "",
        ] {
            assert!(text.parse::<Timestamp>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_window_includes_its_start_and_excludes_its_end() {
        let start = Timestamp::default();
        assert!(start.is_within(60, start));
        assert!(start.is_within(60, Timestamp::from_micros(59_999_999)));
        assert!(!start.is_within(60, start.plus_s(60)));
    }
}
