//! The data of the inputs that the town service answers.

use crate::{Count, Hex, Id, diagnose::object};

requests! {
    pub struct TownChoice {
        pub town: Id,
    }

    pub struct Step {
        #[serde(deserialize_with = "object")]
        pub to: Hex,
    }

    pub struct Items {
        pub item: Id,
        /// One, when it is left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub count: Option<Count>,
    }

    pub struct BuildingOrder {
        pub building: Id,
    }

    pub struct Loading {
        pub count: Count,
    }

    pub struct Attack {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub weapon: Option<Id>,
    }
}

impl Items {
    pub fn count(&self) -> u64 {
        self.count.map_or(1, |count| count.0.into())
    }
}
