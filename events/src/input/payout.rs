//! The data of the inputs that the payout service answers, other than actions and reversals.

use crate::{Amount, Count, Id, Text, Timestamp};

requests! {
    pub struct PlayerJoined {
        /// Never written to a log, so that it can be erased.
        #[serde(skip_serializing)]
        pub name: Option<Text>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub sim: Option<bool>,
    }

    pub struct ProfessionChoice {
        pub profession: Id,
    }

    pub struct MasteryChoice {
        pub profession: Id,
        pub mastery: Id,
    }

    pub struct Coins {
        #[serde(deserialize_with = "Amount::not_negative")]
        pub amount: Amount,
        pub reason: Id,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub currency: Option<Id>,
    }

    pub struct Transfer {
        pub to: Id,
        #[serde(deserialize_with = "Amount::not_negative")]
        pub amount: Amount,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub currency: Option<Id>,
    }

    pub struct XpGrant {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub profession: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub skill: Option<Id>,
        #[serde(deserialize_with = "Amount::positive")]
        pub amount: Amount,
    }

    pub struct Rush {
        pub duration_s: Count,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub profession: Option<Id>,
    }

    pub struct Order {
        pub item: Id,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub level: Option<Count>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub count: Option<Count>,
    }

    pub struct Sale {
        pub item: Id,
        /// Which one of a unique item.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub instance: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub count: Option<Count>,
    }

    pub struct SegmentJoin {
        pub segment: Id,
        /// When they leave it by themselves.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub until: Option<Timestamp>,
    }

    pub struct SegmentChoice {
        pub segment: Id,
    }

    pub struct Founding {
        pub company: Id,
        pub charter: Id,
    }

    pub struct CompanyChoice {
        pub company: Id,
    }

    pub struct AbilityTrigger {
        pub tool: Id,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub ability: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub found: Option<bool>,
    }
}
