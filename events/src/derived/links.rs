//! The data of the events by which one system touches another.

use super::DerivedBody;
use crate::{Count, Factor, Id, Measure, input::News, is_default};

facts! {
    /// The gateway stores it as a `follow_up.arrived`.
    pub struct FollowUpRaised {
        /// The id of that input.
        pub follow_up: Id,
        pub news: News,
    }

    /// What progression knows that bears on payout's part of the same input.
    #[derive(Default)]
    #[serde(default)]
    pub struct EffectsApplied {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub effects: Vec<AppliedEffect>,
        /// For step 6: the player's health, as a share of the most that they can have.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub health: Option<Measure>,
        /// For a craft that cannot be made without one: how many they have.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub sleep_points: Option<u64>,
        /// They have no sleep points, and so gain no job XP, and none by a craft.
        #[serde(skip_serializing_if = "is_default")]
        pub exhausted: bool,
    }

    pub struct AppliedEffect {
        /// The perk or the food.
        pub source: Id,
        /// Its key in `links.effects`.
        pub effect: Id,
        pub value: Factor,
    }

    /// A `transaction.applied` before it takes the materials, and gives what was made.
    pub struct CraftCompleted {
        pub item: Id,
        pub count: Count,
    }

    pub struct TraitsFed {
        pub profession: Id,
        pub traits: Vec<Id>,
        /// For each.
        pub points: u64,
    }

    /// An unpaid action yielded or counted, and so starts its block's cooldown as a paid one does.
    pub struct WorkNoted {
        /// Its key in the catalogue.
        pub entry: Id,
    }

    pub struct StandingChanged {
        pub town: Id,
        pub standing: crate::input::Standing,
    }
}

impl DerivedBody {
    /// The service gives it its id once all of the input's events are decided.
    pub fn raising(news: News) -> Self {
        Self::FollowUpRaised(Box::new(FollowUpRaised {
            follow_up: Id::literal("-"),
            news,
        }))
    }
}
