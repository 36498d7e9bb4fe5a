//! The data of the requests about groups and recurring charges.

use std::collections::BTreeMap;

use crate::{Amount, Count, Id, Quantity, is_default, ledger::Party};

requests! {
    pub struct GroupChoice {
        pub group: Id,
    }

    pub struct Membership {
        pub group: Id,
        pub member: Id,
        /// `member`, if it is left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub role: Option<Id>,
    }

    pub struct MemberChoice {
        pub group: Id,
        pub member: Id,
    }

    pub struct GroupRole {
        pub group: Id,
        pub role: Id,
        /// Whether it may add and remove those whose role is `member`.
        #[serde(default, skip_serializing_if = "is_default")]
        pub manages: bool,
        /// By currency: the most that one member can withdraw in a day. They can withdraw none of any other.
        #[serde(default, skip_serializing_if = "is_default")]
        #[schemars(with = "BTreeMap<String, Quantity>")]
        pub daily_limit: BTreeMap<Id, Quantity>,
        /// The most items, of all kinds together, that one member can withdraw in a day.
        #[serde(default, skip_serializing_if = "is_default")]
        pub daily_items: Count,
    }

    pub struct ChargeSchedule {
        pub reason: Id,
        /// A player or a group.
        pub from: Party,
        /// The system account named by `reason`, if it is left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub to: Option<Party>,
        #[serde(deserialize_with = "Amount::positive")]
        pub amount: Amount,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub currency: Option<Id>,
        /// It falls due at each so many midnights. 1, if it is left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub every_days: Option<Count>,
    }

    pub struct ChargeCancellation {
        /// The id of the `charge.scheduled`.
        pub charge: Id,
        /// Otherwise any arrears are still collected.
        #[serde(default, skip_serializing_if = "is_default")]
        pub forgive: bool,
    }

    pub struct ChargeChoice {
        /// The id of the `charge.scheduled`.
        pub charge: Id,
    }
}
