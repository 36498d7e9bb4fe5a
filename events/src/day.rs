use std::fmt;

use chrono::NaiveDate;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Timestamp, diagnose::quote, scalar};

const DAY_S: i64 = 24 * 3600;

/// A date in a world's own time zone, in days since 1970.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Day(i32);

impl Day {
    pub fn of(at: Timestamp, utc_offset_s: i32) -> Self {
        let local = at.plus_s(utc_offset_s).seconds_since(Timestamp::default());
        Self(local.floor().div_euclid(DAY_S) as i32)
    }

    pub fn plus(self, days: i32) -> Self {
        Self(self.0 + days)
    }

    pub fn since(self, earlier: Self) -> i32 {
        self.0 - earlier.0
    }

    /// The first day of its week.
    pub fn monday(self) -> Self {
        // 1970 began on a Thursday.
        Self(self.0 - (self.0 + 3).rem_euclid(7))
    }

    pub fn start(self, utc_offset_s: i32) -> Timestamp {
        Timestamp::default().plus_s(i64::from(self.0) * DAY_S - i64::from(utc_offset_s))
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        NaiveDate::from_epoch_days(self.0).ok_or(fmt::Error)?.fmt(f)
    }
}

impl Serialize for Day {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.collect_str(self),
            false => self.0.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Day {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return i32::deserialize(deserializer).map(Self);
        }
        scalar::read(deserializer, "a date", |scalar| {
            let date = scalar.text().parse::<NaiveDate>();
            date.map(|date| Self(date.to_epoch_days()))
                .map_err(|_| format!("{} is not a date", quote(scalar.text())))
        })
    }
}

json_schema!(Day, { "type": "string", "format": "date" });
