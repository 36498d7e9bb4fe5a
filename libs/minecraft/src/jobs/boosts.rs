//! `schedule.yml`, whose boosts become bonuses.

use std::fmt::Write;

use tollgate_events::{Factor, Id, diagnose::dotted, limits, to_json};

use super::profession_id;
use crate::{notes::Notes, yaml::Node};

const DAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];
const DAY_MINUTES: u32 = 24 * 60;

pub(super) struct Boost {
    name: Id,
    coins: Factor,
    xp: Factor,
    /// Each is `None` for all.
    days: Option<Vec<String>>,
    hours: Option<String>,
    jobs: Option<Vec<String>>,
    pub place: String,
}

impl Boost {
    /// Those that are switched on.
    pub(super) fn all_in(file: &str, boosts: &Node, notes: &mut Notes) -> Vec<Self> {
        let mut all = Vec::new();
        for (name, node) in boosts.entries().filter(|(_, node)| node.is_true("Enabled")) {
            let place = format!("{name} ({file}:{})", node.line);
            match Self::read(name, node, &place) {
                Ok(boost) if all.len() < limits::BONUSES => all.push(boost),
                Ok(_) => notes.add(
                    "boosts left out, since a book has 100 bonuses at most",
                    place,
                ),
                Err(why) => notes.add(format!("boosts left out, since {why}"), place),
            }
        }
        all
    }

    fn read(name: &str, node: &Node, place: &str) -> Result<Self, String> {
        let factor = |key| node.text_of(key).map_or(Ok(Factor::ONE), str::parse);
        let list = |key| {
            let items = node.get(key)?.items().iter().filter_map(Node::text);
            Some(Vec::from_iter(items.map(profession_id)))
                .filter(|items| items.iter().all(|item| item != "all"))
        };
        let days = list("Days");
        if days
            .iter()
            .flatten()
            .any(|day| !DAYS.contains(&day.as_str()))
            || days == Some(Vec::new())
        {
            return Err("their `Days` are no days of the week".into());
        }
        let minute = |key| {
            node.text_of(key)
                .and_then(minute_of_day)
                .ok_or("their `From` or `Until` is no time of day")
        };
        let [from, until] = [minute("From")? % DAY_MINUTES, minute("Until")?];
        let time = |minute: u32| format!("{:02}:{:02}", minute / 60, minute % 60);
        let boost = Self {
            name: name.parse()?,
            coins: factor("Money")?,
            xp: factor("Exp")?,
            days: days.map(|days| days.iter().map(|day| day[..3].into()).collect()),
            hours: (from != until % DAY_MINUTES).then(|| format!("{}-{}", time(from), time(until))),
            jobs: list("Jobs"),
            place: place.into(),
        };
        if boost.coins.is_one() && boost.xp.is_one() {
            return Err("they change neither money nor experience".into());
        }
        Ok(boost)
    }

    /// `pays` says whether a job is in the book, with work that pays.
    pub(super) fn write(&self, pays: impl Fn(&str) -> bool, toml: &mut String, notes: &mut Notes) {
        let jobs = self
            .jobs
            .as_ref()
            .map(|jobs| Vec::from_iter(jobs.iter().filter(|job| pays(job))));
        if jobs.as_ref().is_some_and(Vec::is_empty) {
            return notes.add(
                "boosts left out, since none of their jobs pays",
                &self.place,
            );
        }
        let _ = writeln!(toml, "\n[{}]", dotted(&["payout", "bonuses", &self.name]));
        let _ = writeln!(
            toml,
            "coins = {}\nxp = {}\nskill_xp = 1",
            self.coins, self.xp
        );
        let conditions = [
            ("days", self.days.as_ref().map(to_json)),
            ("hours", self.hours.as_ref().map(to_json)),
            ("professions", jobs.as_ref().map(to_json)),
        ];
        for (key, value) in conditions {
            toml.extend(value.map(|value| format!("{key} = {value}\n")));
        }
    }
}

/// To the nearest minute, so that `23:59:59` is midnight.
fn minute_of_day(time: &str) -> Option<u32> {
    let parts: Option<Vec<u8>> = time.split(':').map(|part| part.parse().ok()).collect();
    let (hour, minute, second) = match parts?[..] {
        [hour, minute] => (hour, minute, 0),
        [hour, minute, second] => (hour, minute, second),
        _ => return None,
    };
    let total = u32::from(hour) * 60 + u32::from(minute) + u32::from(second >= 30);
    (minute < 60 && total <= DAY_MINUTES).then_some(total)
}
