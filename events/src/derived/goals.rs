//! The data of the events about goals and loot.

use crate::{Count, Day, Id, Measure, is_default};

facts! {
    pub struct GoalStarted {
        pub goal: Id,
    }

    pub struct GoalAdvanced {
        pub goal: Id,
        /// The first day of the day or the week that it counts for. Null for a goal that never resets.
        pub period: Option<Day>,
        /// From 1. Only a quest has more than one.
        pub step: u32,
        /// So far, in this step. It stops at `target`.
        pub count: Measure,
        pub target: Count,
        /// For a streak: the day that it adds.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub day: Option<Day>,
    }

    /// The events of its reward follow it.
    pub struct GoalCompleted {
        pub goal: Id,
        pub period: Option<Day>,
    }

    /// The events of the entry's reward follow it.
    pub struct LootDrawn {
        pub table: Id,
        pub entry: Id,
        /// The player's draws from this table so far.
        pub draw: u64,
        /// Their draws since the last that was `rare`.
        pub misses: u32,
        /// Whether the pity count made it a rare one.
        #[serde(default, skip_serializing_if = "is_default")]
        pub pity: bool,
    }
}
