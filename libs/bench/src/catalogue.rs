//! The rules alone, on the default book and on one of a studio's size.

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{
    Options,
    workload::{Book, WORLD, Workload},
};

const ENTRIES: usize = 5000;
const PATTERNS: usize = 200;
const BONUSES: usize = 20;
/// For each pattern.
const IDS_EACH: usize = 6;
/// The two books take turns, so that whatever else the machine does slows both.
const TURNS: u64 = 50;

#[derive(Serialize)]
pub(crate) struct CatalogueSpeed {
    pub entries: usize,
    pub patterns: usize,
    pub bonuses: usize,
    /// How many applied to an action, on average.
    pub bonuses_each: f64,
    pub default_per_second: f64,
    pub large_per_second: f64,
    /// The large book's speed over the default's.
    pub ratio: f64,
}

pub(crate) fn measure(options: &Options) -> Result<CatalogueSpeed> {
    let mut workloads = [Book::default(), large_book()]
        .map(|book| Workload::with_book(vec![WORLD], options.players, book));
    for workload in &mut workloads {
        workload.set_up()?;
    }
    let actions = options.actions.div_ceil(TURNS);
    for _ in 0..TURNS {
        for workload in &mut workloads {
            workload.play(actions)?;
        }
    }
    let [default, large] = &workloads;
    ensure!(
        large.paid_actions == default.paid_actions,
        "the large book paid {} actions, and the default {}",
        large.paid_actions,
        default.paid_actions
    );
    let [default_per_second, large_per_second] =
        [default, large].map(|workload| workload.pipeline_speed().per_second);
    Ok(CatalogueSpeed {
        entries: ENTRIES,
        patterns: PATTERNS,
        bonuses: BONUSES,
        bonuses_each: large.bonuses as f64 / large.paid_actions as f64,
        default_per_second,
        large_per_second,
        ratio: large_per_second / default_per_second,
    })
}

/// Its players draw evenly from every entry, and from several ids for each pattern.
fn large_book() -> Book {
    let mut actions = Map::new();
    let mut ids = Vec::new();
    for number in 0..ENTRIES + PATTERNS {
        let (verb, profession, skill) = match number % 4 {
            0 => ("chop", "woodcutter", "foraging"),
            _ => ("mine", "miner", "mining"),
        };
        let mut entry = json!({ "profession": profession, "pay": 1 + number % 40, "skill": skill, "skill_xp": 2, "xp": 3 });
        if number % 50 == 0 {
            entry["tags"] = json!([format!("tag{}", number / 50 % 4)]);
        }
        let key = if number < ENTRIES {
            ids.push(format!("{verb}.b{number}"));
            format!("{verb}.b{number}")
        } else {
            ids.extend((0..IDS_EACH).map(|kind| format!("{verb}.minecraft:kind{kind}_of{number}")));
            format!("{verb}.minecraft:*_of{number}")
        };
        actions.insert(key, entry);
    }
    let bonuses = (0..BONUSES).map(|number| (format!("bonus{number}"), bonus(number)));
    let mut book = Book {
        actions: ids,
        ..Book::default()
    };
    book.rules["actions"] = actions.into();
    book.rules["payout"]["bonuses"] = bonuses.collect();
    book.rules["segments"] = (0..4)
        .map(|number| (format!("group{number}"), json!({ "share": 0.25 })))
        .collect();
    book
}

/// Four of each kind. The workload plays from midday on a Monday.
fn bonus(number: usize) -> Value {
    let variant = number / 5;
    let one_of = |choices: [&'static str; 4]| choices[variant];
    let mut bonus = match number % 5 {
        0 => json!({ "days": [one_of(["mon", "fri", "sat", "sun"])], "hours": "06:00-23:00" }),
        1 => json!({ "segment": format!("group{variant}") }),
        2 => json!({ "professions": [one_of(["woodcutter", "fisher", "hunter", "farmer"])] }),
        3 => json!({ "tags": [format!("tag{variant}")] }),
        _ => json!({ "facts": { "weather": one_of(["rain", "snow", "fog", "storm"]) } }),
    };
    bonus[if number.is_multiple_of(2) {
        "coins"
    } else {
        "xp"
    }] = json!("1.15");
    bonus
}
