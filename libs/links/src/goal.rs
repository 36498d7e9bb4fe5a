//! `[goals]`, and the rewards that goals, quests and loot tables give.

use schemars::JsonSchema;
use serde_json::Value;
use tollgate_decider::sections;
use tollgate_events::{Amount, Count, Day, Id, Map, Quantity, Text, codes, is_default};

sections! {
    pub struct Goal {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub name: Option<Text>,
        pub counts: Counter,
        pub target: Count,
        #[serde(default, skip_serializing_if = "is_default")]
        pub reset: Reset,
        /// When true, it counts days in a row on which anything was counted.
        #[serde(default, skip_serializing_if = "is_default")]
        pub streak: bool,
        /// The goals and quests that must be complete before it counts.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub after: Vec<Id>,
        /// Only for the players in it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub segment: Option<Id>,
        #[serde(default, skip_serializing_if = "is_default")]
        pub reward: Reward,
    }

    /// A step of a quest.
    pub struct Step {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub name: Option<Text>,
        pub counts: Counter,
        pub target: Count,
    }

    /// It counts the actions that meet all of `actions`, `professions` and `tags` that are given, and any `event`.
    #[derive(Default)]
    #[serde(default)]
    pub struct Counter {
        /// Ids, or patterns with `*`.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub actions: Vec<Id>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub professions: Vec<Id>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub tags: Vec<Id>,
        /// The type of a derived event, or `player.joined`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub event: Option<Id>,
        /// Only the events whose data has each of these. A list means any of its values.
        #[serde(rename = "where", skip_serializing_if = "Map::is_empty")]
        pub filter: Map<Id, Value>,
        /// A number in the event's data, to add up in place of one for each event.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub sum: Option<Id>,
    }

    /// All of it is given.
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct Reward {
        #[serde(skip_serializing_if = "is_default")]
        pub coins: Quantity,
        /// Of `coins`, when it is not `payout.currency`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub currency: Option<Id>,
        /// Job XP, by profession.
        #[serde(skip_serializing_if = "Map::is_empty")]
        pub xp: Map<Id, Quantity>,
        #[serde(skip_serializing_if = "Map::is_empty")]
        pub skill_xp: Map<Id, Quantity>,
        #[serde(skip_serializing_if = "Map::is_empty")]
        pub items: Map<Id, Count>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub segment: Option<TimedSegment>,
        /// One of the preset's.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub achievement: Option<Id>,
        /// A table to draw from once.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub loot: Option<Id>,
    }

    #[derive(PartialEq)]
    pub struct TimedSegment {
        pub name: Id,
        /// For a player who is in it already, this is added to the end.
        pub duration_s: Count,
    }
}

codes! {
    /// By the world's time zone. A week starts on Monday.
    #[derive(Default, JsonSchema)]
    pub enum Reset {
        #[default]
        Never = "never",
        Daily = "daily",
        Weekly = "weekly",
    }
}

impl Reset {
    /// The first day of the period that `day` is in.
    pub fn period_of(self, day: Day) -> Option<Day> {
        match self {
            Self::Never => None,
            Self::Daily => Some(day),
            Self::Weekly => Some(day.monday()),
        }
    }

    pub fn days(self) -> Option<i32> {
        match self {
            Self::Never => None,
            Self::Daily => Some(1),
            Self::Weekly => Some(7),
        }
    }
}

impl Counter {
    pub fn counts_actions(&self) -> bool {
        !(self.actions.is_empty() && self.professions.is_empty() && self.tags.is_empty())
    }

    /// Whether an entry of the catalogue meets `professions` and `tags`.
    pub fn covers(&self, profession: Option<&Id>, tags: &[Id]) -> bool {
        let is_listed = |id| self.professions.contains(id);
        (self.professions.is_empty() || profession.is_some_and(is_listed))
            && (self.tags.is_empty() || tags.iter().any(|tag| self.tags.contains(tag)))
    }

    /// What an event of its type adds. `data` is only made where it is needed.
    pub fn worth_of<'a>(&self, data: impl Fn() -> &'a Value) -> Amount {
        let fits = |(field, wanted): (&Id, &Value)| {
            choices(wanted)
                .iter()
                .any(|one| is_same(one, &data()[field.as_str()]))
        };
        match &self.sum {
            _ if !self.filter.iter().all(fits) => Amount::ZERO,
            Some(field) => number(&data()[field.as_str()]).unwrap_or_default(),
            None => Amount::whole(1),
        }
    }

    /// Each field of `where`, with each value that it takes.
    pub fn wanted(&self) -> impl Iterator<Item = (&Id, &Value)> {
        let fields = self.filter.iter();
        fields.flat_map(|(field, wanted)| choices(wanted).iter().map(move |one| (field, one)))
    }
}

fn choices(wanted: &Value) -> &[Value] {
    wanted
        .as_array()
        .map_or(std::slice::from_ref(wanted), Vec::as_slice)
}

/// An event spells an amount as text, and a book as a number.
fn is_same(wanted: &Value, found: &Value) -> bool {
    wanted == found
        || (wanted.is_number() && number(wanted).is_some_and(|n| Some(n) == number(found)))
}

fn number(value: &Value) -> Option<Amount> {
    match value {
        Value::Number(number) => number.as_str().parse().ok(),
        Value::String(text) => text.parse().ok(),
        _ => None,
    }
}
