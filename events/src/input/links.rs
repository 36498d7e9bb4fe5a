//! The data of the inputs that more than one system has a part in.

use crate::{Count, Id};

requests! {
    /// `food.consumed`.
    pub struct Meal {
        pub item: Id,
        /// Only for a food that could be in either.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub from: Option<Larder>,
    }

    pub struct CraftOrder {
        pub item: Id,
        /// How many are wanted. The recipe is made as often as that takes.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub count: Option<Count>,
    }

    pub struct QuestChoice {
        pub quest: Id,
    }
}

codes! {
    #[derive(schemars::JsonSchema)]
    pub enum Larder {
        Inventory = "inventory",
        /// The resident's pack, and at the base the town's bank.
        Town = "town",
    }
}
