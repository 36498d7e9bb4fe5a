//! A world's hours, midnights and nights' ends.
//!
//! The zone database is asked only what comes next. What has been struck is read back from the log.

use std::sync::LazyLock;

use jiff::tz::{TimeZone, TimeZoneDatabase};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tollgate_events::{
    Count, Id, Timestamp,
    input::{Empty, Input, Strike},
};

const HOUR_S: i64 = 3600;
const DAY_S: i64 = 24 * HOUR_S;
const NIGHT_S: i64 = 2 * HOUR_S;
const MICROS: i64 = 1_000_000;

#[derive(Clone, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Clock {
    zone: Id,
    /// Both are the world's creation until the first is struck.
    last_hour: Timestamp,
    last_midnight: Timestamp,
    day: Count,
    night_is_on: bool,
    #[serde(skip)]
    next: Option<(Timestamp, Input)>,
    #[serde(skip)]
    offsets: Offsets,
}

/// How far a zone's clocks are ahead of UTC at each time.
#[derive(Clone, Default)]
pub struct Offsets(Option<TimeZone>);

impl Offsets {
    pub fn of(zone: &str) -> Self {
        Self(find_zone(zone))
    }

    /// In seconds.
    pub fn at(&self, at: Timestamp) -> i32 {
        let instant = jiff::Timestamp::from_microsecond(at.micros()).ok();
        let offset = self.0.as_ref().zip(instant);
        offset.map_or(0, |(zone, instant)| zone.to_offset(instant).seconds())
    }
}

impl Serialize for Clock {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// What comes next is asked afresh, since the zone database may have changed.
impl<'de> Deserialize<'de> for Clock {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer).map(|clock| Self {
            next: clock.find_next(),
            offsets: Offsets::of(&clock.zone),
            ..clock
        })
    }
}

/// The system's zones are kept up to date with it, so they come before the ones built in.
pub fn find_zone(name: &str) -> Option<TimeZone> {
    let zone = TimeZone::get(name)
        .or_else(|_| TimeZoneDatabase::bundled().get(name))
        .ok()?;
    (!zone.is_unknown()).then_some(zone)
}

pub fn zone_names() -> &'static [String] {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let names = TimeZoneDatabase::bundled();
        names.available().map(|name| name.to_string()).collect()
    });
    &NAMES
}

/// The hours that will be struck after `from`, up to and with the next midnight.
pub fn hours_to_midnight(zone: &Id, from: Timestamp) -> Vec<Timestamp> {
    let mut clock = Clock::new(zone.clone(), from);
    let mut hours = Vec::new();
    while let Some((at, body @ Input::HourStruck(_))) = clock.next.take() {
        hours.push(at);
        clock.evolve(at, &body);
    }
    hours
}

impl Clock {
    pub fn new(zone: Id, created_at: Timestamp) -> Self {
        let last_hour = created_at;
        let last_midnight = created_at;
        let mut clock = Self {
            offsets: Offsets::of(&zone),
            zone,
            last_hour,
            last_midnight,
            day: Count(0),
            night_is_on: false,
            next: None,
        };
        clock.next = clock.find_next();
        clock
    }

    /// The next boundary, if it is at or before `until`.
    pub fn due(&self, until: Timestamp) -> Option<(Timestamp, Input)> {
        self.next.as_ref().filter(|(at, _)| *at <= until).cloned()
    }

    pub fn offsets(&self) -> &Offsets {
        &self.offsets
    }

    pub fn next_at(&self) -> Option<Timestamp> {
        self.next.as_ref().map(|(at, _)| *at)
    }

    /// Of the boundaries at one instant, the hour comes first.
    fn find_next(&self) -> Option<(Timestamp, Input)> {
        let zone = find_zone(&self.zone)?;
        let date =
            |at: Timestamp| Some(local_s(&zone, at.micros().div_euclid(MICROS))?.div_euclid(DAY_S));
        // Only a later date counts, so a midnight that daylight saving repeats is struck once.
        if date(self.last_hour)? > date(self.last_midnight)? {
            return Some((
                self.last_hour,
                Input::DayBegan(Strike {
                    day: Count(self.day.0 + 1),
                }),
            ));
        }
        let hour = Timestamp::from_micros(
            next_hour_s(&zone, self.last_hour.micros().div_euclid(MICROS))? * MICROS,
        );
        let night_ends = self.last_midnight.plus_s(NIGHT_S);
        Some(if self.night_is_on && night_ends < hour {
            (night_ends, Input::NightEnded(Strike { day: self.day }))
        } else {
            (hour, Input::HourStruck(Empty {}))
        })
    }

    pub fn evolve(&mut self, at: Timestamp, body: &Input) {
        match body {
            Input::HourStruck(_) => self.last_hour = at,
            Input::DayBegan(strike) => {
                (self.last_midnight, self.day, self.night_is_on) = (at, strike.day, true)
            }
            Input::NightEnded(_) => self.night_is_on = false,
            _ => return,
        }
        self.next = self.find_next();
    }
}

/// What the zone's clocks show at a Unix second, as seconds since their own 1970.
fn local_s(zone: &TimeZone, unix_s: i64) -> Option<i64> {
    Some(
        unix_s
            + i64::from(
                zone.to_offset(jiff::Timestamp::from_second(unix_s).ok()?)
                    .seconds(),
            ),
    )
}

/// When the zone's clocks next show a full hour, or jump into another hour.
fn next_hour_s(zone: &TimeZone, mut after_s: i64) -> Option<i64> {
    loop {
        let before = local_s(zone, after_s)?;
        let on_the_hour = after_s + HOUR_S - before.rem_euclid(HOUR_S);
        let change = zone
            .following(jiff::Timestamp::from_second(after_s).ok()?)
            .next();
        let Some(change_s) = change
            .map(|change| change.timestamp().as_second())
            .filter(|at| *at <= on_the_hour)
        else {
            return Some(on_the_hour);
        };
        let after = local_s(zone, change_s)?;
        if after.rem_euclid(HOUR_S) == 0 || after.div_euclid(HOUR_S) != before.div_euclid(HOUR_S) {
            return Some(change_s);
        }
        after_s = change_s;
    }
}
