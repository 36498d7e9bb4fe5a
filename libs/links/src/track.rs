//! A goal or a quest in the one shape that the rules follow.

use schemars::JsonSchema;
use tollgate_events::{Count, Id, Map, Text, codes};
use tollgate_gate::Pattern;

use crate::{Counter, Goal, Reset, Reward, atlas::Quest};

#[derive(Debug, Clone)]
pub struct Track {
    pub name: Option<Text>,
    pub kind: TrackKind,
    pub steps: Vec<TrackStep>,
    pub reset: Reset,
    pub after: Vec<Id>,
    /// What a quest takes to start. Progression checks them.
    pub levels: Map<Id, Count>,
    pub segment: Option<Id>,
    /// What `quest.handed_in` takes. With none, the last step completes it.
    pub items: Map<Id, Count>,
    pub reward: Reward,
}

#[derive(Debug, Clone)]
pub struct TrackStep {
    pub name: Option<Text>,
    pub counts: Counter,
    pub actions: ActionNames,
    pub target: Count,
}

/// A list of actions' ids and patterns.
#[derive(Debug, Clone)]
pub struct ActionNames(Vec<(Id, Option<Pattern>)>);

codes! {
    #[derive(JsonSchema)]
    pub enum TrackKind {
        Goal = "goal",
        Streak = "streak",
        /// It counts nothing until it is started.
        Quest = "quest",
    }
}

impl From<Goal> for Track {
    fn from(goal: Goal) -> Self {
        Self {
            name: goal.name,
            kind: if goal.streak {
                TrackKind::Streak
            } else {
                TrackKind::Goal
            },
            steps: vec![TrackStep::new(None, goal.counts, goal.target)],
            reset: goal.reset,
            after: goal.after,
            levels: Map::default(),
            segment: goal.segment,
            items: Map::default(),
            reward: goal.reward,
        }
    }
}

impl From<Quest> for Track {
    fn from(quest: Quest) -> Self {
        let steps = quest.steps.into_iter();
        Self {
            name: quest.name,
            kind: TrackKind::Quest,
            steps: steps
                .map(|step| TrackStep::new(step.name, step.counts, step.target))
                .collect(),
            reset: Reset::Never,
            after: quest.after,
            levels: quest.levels,
            segment: None,
            items: quest.items,
            reward: quest.reward,
        }
    }
}

impl TrackStep {
    fn new(name: Option<Text>, counts: Counter, target: Count) -> Self {
        Self {
            name,
            actions: ActionNames::new(&counts.actions),
            counts,
            target,
        }
    }

    /// Whether `action` meets all but `professions` and `tags`.
    pub fn names(&self, action: &Id) -> bool {
        self.counts.counts_actions() && (self.counts.actions.is_empty() || self.actions.has(action))
    }
}

impl ActionNames {
    pub fn new(names: &[Id]) -> Self {
        Self(
            names
                .iter()
                .map(|name| (name.clone(), Pattern::of(name)))
                .collect(),
        )
    }

    pub fn has(&self, action: &Id) -> bool {
        self.0.iter().any(|(name, pattern)| match pattern {
            Some(pattern) => pattern.fits(action),
            None => name == action,
        })
    }

    /// Whether some action is among these, and is also meant by `other`, which may be a pattern.
    pub fn meets(&self, other: &Id) -> bool {
        let Some(theirs) = Pattern::of(other) else {
            return self.has(other);
        };
        self.0.iter().any(|(name, pattern)| match pattern {
            Some(pattern) => pattern.overlap(&theirs).is_some(),
            None => theirs.fits(name),
        })
    }
}
