//! When a bonus is on: between two instants, and at some times of the week.

use std::{borrow::Cow, ops::Range};

use chrono::DateTime;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::Value;
use tollgate_collections::BitSet;
use tollgate_events::{
    Timestamp, codes,
    diagnose::{Checked, quote, require},
};

use crate::Bonus;

const MINUTE_MICROS: i64 = 60_000_000;
const DAY_MINUTES: usize = 24 * 60;
const WEEK_MINUTES: usize = 7 * DAY_MINUTES;
const MAX_SPANS: usize = 24;
/// 1970 began on a Thursday.
const MINUTE_OF_1970: i64 = 3 * DAY_MINUTES as i64;

codes! {
    #[derive(JsonSchema)]
    pub enum Weekday {
        Monday = "mon",
        Tuesday = "tue",
        Wednesday = "wed",
        Thursday = "thu",
        Friday = "fri",
        Saturday = "sat",
        Sunday = "sun",
    }
}

/// An instant that keeps the offset it was written with, since that says which day its writer meant.
#[derive(Debug, Clone)]
pub struct Moment {
    pub at: Timestamp,
    written: String,
}

/// Spans of a day, in minutes from midnight. One that runs into the next day ends past 1,440.
#[derive(Debug, Clone)]
pub struct Hours(Vec<Range<usize>>);

#[derive(Debug, Clone)]
pub(crate) struct Schedule {
    from: Option<Timestamp>,
    until: Option<Timestamp>,
    /// Its minutes, from Monday's first. `None` for all.
    week: Option<BitSet>,
}

impl Schedule {
    pub(crate) fn of(bonus: &Bonus) -> Self {
        let whole_day = 0..DAY_MINUTES;
        let days = bonus.days.as_deref().unwrap_or(Weekday::ALL);
        let spans =
            (bonus.hours.as_ref()).map_or(std::slice::from_ref(&whole_day), |hours| &hours.0);
        let week = (bonus.days.is_some() || bonus.hours.is_some()).then(|| {
            let mut week = BitSet::default();
            for day in Weekday::ALL.iter().filter(|day| days.contains(day)) {
                for minute in spans.iter().cloned().flatten() {
                    week.insert((*day as usize * DAY_MINUTES + minute) % WEEK_MINUTES);
                }
            }
            week
        });
        Self {
            from: bonus.from.as_ref().map(|from| from.at),
            until: bonus.until.as_ref().map(|until| until.at),
            week,
        }
    }

    /// `minute` is the [`minute_of_week`] of `at`.
    #[inline]
    pub(crate) fn is_on(&self, at: Timestamp, minute: usize) -> bool {
        self.from.is_none_or(|from| from <= at)
            && self.until.is_none_or(|until| at < until)
            && self.week.as_ref().is_none_or(|week| week.contains(minute))
    }

    /// When it next goes off, if it ever does. `offset_at` gives the zone's offset from UTC, in seconds.
    pub(crate) fn ends(
        &self,
        at: Timestamp,
        offset_at: impl Fn(Timestamp) -> i32,
    ) -> Option<Timestamp> {
        let offset_s = offset_at(at);
        let minute = minute_of_week(at, offset_s);
        let this_week = self.week.as_ref().and_then(|week| {
            let is_off = |ahead: &usize| !week.contains((minute + ahead) % WEEK_MINUTES);
            let ahead = (0..WEEK_MINUTES).find(is_off)?;
            let start = at.micros() - at.micros().rem_euclid(MINUTE_MICROS);
            let end = Timestamp::from_micros(start + ahead as i64 * MINUTE_MICROS);
            // Summer time may begin or end on the way.
            Some(end.plus_s(offset_s - offset_at(end)).max(at))
        });
        this_week.into_iter().chain(self.until).min()
    }

    pub(crate) fn check(bonus: &Bonus) -> Checked {
        for (key, moment) in [("from", &bonus.from), ("until", &bonus.until)] {
            let is_plausible = moment.iter().all(|moment| moment.at.is_plausible());
            require(is_plausible, &[key], "is outside the years 1 to 9899")?;
        }
        let Some((from, until)) = bonus.from.as_ref().zip(bonus.until.as_ref()) else {
            return Ok(());
        };
        let never = "is not after `from`, so the bonus can never apply";
        require(from.at < until.at, &["until"], never)?;
        let schedule = Self::of(bonus);
        // A book does not know its world's zone, so the offsets that these two were written with stand for it.
        let is_ever_on = [from, until].iter().any(|moment| {
            let first = minute_of_week(from.at, moment.offset_s());
            (0..WEEK_MINUTES).any(|ahead| {
                let at = from.at.plus_s(60 * ahead as i64);
                schedule.is_on(at, (first + ahead) % WEEK_MINUTES)
            })
        });
        let key = if bonus.days.is_some() {
            "days"
        } else {
            "hours"
        };
        let never = "none falls between `from` and `until` as they are written, so the bonus can never apply; \
                     write them with the offset of the world's time zone";
        require(is_ever_on, &[key], never)
    }
}

#[inline]
pub(crate) fn minute_of_week(at: Timestamp, utc_offset_s: i32) -> usize {
    let local = at.plus_s(utc_offset_s).micros().div_euclid(MINUTE_MICROS);
    (local + MINUTE_OF_1970).rem_euclid(WEEK_MINUTES as i64) as usize
}

impl Moment {
    fn offset_s(&self) -> i32 {
        let written = DateTime::parse_from_rfc3339(&self.written);
        written.map_or(0, |time| time.offset().local_minus_utc())
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.written)
    }
}

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = text_of(Value::deserialize(deserializer)?);
        let at = written.parse().map_err(D::Error::custom)?;
        Ok(Self { at, written })
    }
}

impl JsonSchema for Moment {
    fn schema_name() -> Cow<'static, str> {
        Timestamp::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        Timestamp::schema_id()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Timestamp::json_schema(generator)
    }
}

impl Hours {
    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    fn read(items: Vec<String>) -> Result<Self, String> {
        if items.len() > MAX_SPANS {
            return Err(format!("has over {MAX_SPANS} items, the limit"));
        }
        let numbers = Vec::from_iter(items.iter().map(|item| item.parse::<u8>().ok()));
        if let [Some(first), Some(second)] = numbers[..]
            && first.abs_diff(second) > 1
        {
            return Err(format!(
                "this could mean two hours or all between them; write a span, as in \"{first:02}:00-{second:02}:00\""
            ));
        }
        let spans = items.iter().map(|item| {
            span(item).ok_or_else(|| {
                let item = quote(item);
                format!("{item} is no hour from 0 to 23, and no span such as \"18:00-22:30\"")
            })
        });
        spans.collect::<Result<_, _>>().map(Self)
    }
}

fn span(text: &str) -> Option<Range<usize>> {
    let Some((from, until)) = text.split_once(['-', '–']) else {
        let hour = text.parse::<usize>().ok().filter(|hour| *hour < 24)?;
        return Some(hour * 60..(hour + 1) * 60);
    };
    let from = minute_of_day(from).filter(|from| *from < DAY_MINUTES)?;
    let until = minute_of_day(until).filter(|until| *until != from)?;
    Some(from..until + if until < from { DAY_MINUTES } else { 0 })
}

fn minute_of_day(time: &str) -> Option<usize> {
    let (hour, minute) = time.trim().split_once(':').unwrap_or((time.trim(), "0"));
    let minute = minute.parse::<u8>().ok().filter(|minute| *minute < 60)?;
    let total = usize::from(hour.parse::<u8>().ok()?) * 60 + usize::from(minute);
    (total <= DAY_MINUTES).then_some(total)
}

fn text_of(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

impl Serialize for Hours {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let time = |minute: usize| {
            // Midnight at a span's end is 24:00, so that a whole day can be written.
            let minute = if minute > DAY_MINUTES {
                minute - DAY_MINUTES
            } else {
                minute
            };
            format!("{:02}:{:02}", minute / 60, minute % 60)
        };
        let spans = self.0.iter();
        serializer.collect_seq(spans.map(|span| format!("{}-{}", time(span.start), time(span.end))))
    }
}

impl<'de> Deserialize<'de> for Hours {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = match Value::deserialize(deserializer)? {
            Value::Array(items) => items,
            single => vec![single],
        };
        Self::read(items.into_iter().map(text_of).collect()).map_err(D::Error::custom)
    }
}

impl JsonSchema for Hours {
    fn schema_name() -> Cow<'static, str> {
        "Hours".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({
            "description": "Spans such as \"18:00-22:30\", or whole hours from 0 to 23.",
            "type": ["array", "string", "integer"],
            "items": { "type": ["string", "integer"] },
        })
    }
}
