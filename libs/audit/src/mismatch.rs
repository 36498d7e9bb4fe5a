//! What an audit finds, and how two versions of one thing are told apart.

use std::fmt;

use serde::Serialize;
use serde_json::Value;
use tollgate_events::{Id, Timestamp};
use tollgate_log::Halt;

use crate::reversals::Claim;

/// All are counted, and this many are kept, so that memory stays bounded.
const MAX_KEPT: usize = 1000;

/// What to report on. Everything before it is replayed all the same, since it rests on that.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    pub world: Option<Id>,
    pub player: Option<Id>,
    pub from: Option<Timestamp>,
    /// Not included.
    pub to: Option<Timestamp>,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub payouts: u64,
    /// Derived events of every service, the payouts among them.
    pub events: u64,
    pub mismatches: u64,
    /// Inputs past the end of some service's log: it is behind, or stopped.
    pub unanswered: u64,
    /// Follow-ups that have been raised, and are not in the input log yet.
    pub follow_ups_to_come: u64,
    pub sql_checked: bool,
    /// The reversals that are still to be verified.
    #[serde(skip)]
    pub(crate) claims: Vec<Claim>,
    pub details: Vec<Mismatch>,
}

#[derive(Debug, Serialize)]
pub struct Mismatch {
    /// The name of a log, or `sql`.
    pub source: &'static str,
    pub world: Value,
    /// The id of the input behind it, where there is one.
    pub cause: Value,
    pub subject: String,
    /// Null when one side has nothing at all.
    pub field: Option<String>,
    pub expected: Value,
    pub found: Value,
}

impl Scope {
    /// What has no player or time of its own, such as a balance's time, is not left out for that.
    pub(crate) fn holds(
        &self,
        world: Option<&str>,
        player: Option<&str>,
        at: Option<Timestamp>,
    ) -> bool {
        self.world
            .as_deref()
            .is_none_or(|wanted| world == Some(wanted))
            && self
                .player
                .as_deref()
                .is_none_or(|wanted| player == Some(wanted))
            && at.is_none_or(|at| {
                self.from.is_none_or(|from| from <= at) && self.to.is_none_or(|to| at < to)
            })
    }

    fn holds_either(&self, sides: [&Value; 2]) -> bool {
        sides.iter().any(|side| {
            let at = side["at"].as_str().and_then(|at| at.parse().ok());
            let players =
                ["player", "owner", "from_owner", "to_owner"].map(|key| side[key].as_str());
            !side.is_null()
                && players
                    .iter()
                    .any(|player| self.holds(side["world"].as_str(), *player, at))
        })
    }
}

impl Report {
    pub(crate) fn add(&mut self, mismatch: Mismatch) {
        self.mismatches += 1;
        if self.details.len() < MAX_KEPT {
            self.details.push(mismatch);
        }
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        self.payouts += other.payouts;
        self.events += other.events;
        self.mismatches += other.mismatches;
        self.unanswered += other.unanswered;
        self.follow_ups_to_come += other.follow_ups_to_come;
        self.claims.extend(other.claims);
        self.details.extend(
            other
                .details
                .into_iter()
                .take(MAX_KEPT - self.details.len()),
        );
    }

    /// Adds a mismatch for each field in which two events or two rows differ. Either may be null, for none.
    pub fn compare(
        &mut self,
        scope: &Scope,
        source: &'static str,
        subject: &str,
        expected: &Value,
        found: &Value,
    ) {
        if !scope.holds_either([expected, found]) {
            return;
        }
        let [world, cause] = ["world", "cause"].map(|key| {
            if expected.is_null() {
                &found[key]
            } else {
                &expected[key]
            }
        });
        let mut unvisited = vec![(None::<String>, expected, found)];
        while let Some((field, expected, found)) = unvisited.pop() {
            let under = |key: &dyn fmt::Display| {
                Some(
                    field
                        .as_ref()
                        .map_or(key.to_string(), |field| format!("{field}.{key}")),
                )
            };
            match (expected, found) {
                _ if expected == found => {}
                (Value::Object(first), Value::Object(second)) => {
                    let keys = first
                        .keys()
                        .chain(second.keys().filter(|key| !first.contains_key(*key)));
                    unvisited.extend(
                        keys.rev()
                            .map(|key| (under(key), &expected[key], &found[key])),
                    );
                }
                _ => self.add(Mismatch {
                    source,
                    world: world.clone(),
                    cause: cause.clone(),
                    subject: subject.trim().into(),
                    field,
                    expected: expected.clone(),
                    found: found.clone(),
                }),
            }
        }
    }
}

impl Mismatch {
    /// Nothing past this point could be checked.
    pub(crate) fn broken(source: &'static str, Halt(subject): Halt) -> Self {
        let [world, cause, expected, found] = Default::default();
        Self {
            source,
            world,
            cause,
            subject,
            field: None,
            expected,
            found,
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.source, self.subject)?;
        for (word, value) in [("for", &self.cause), ("in", &self.world)] {
            if !value.is_null() {
                write!(f, " {word} {value}")?;
            }
        }
        match (&self.field, &self.expected, &self.found) {
            (Some(field), expected, found) => {
                write!(f, ": {field} is {found}, and should be {expected}")
            }
            (None, Value::Null, Value::Null) => Ok(()),
            (None, Value::Null, found) => write!(f, " should not be there: {found}"),
            (None, expected, _) => write!(f, " is missing: {expected}"),
        }
    }
}
