//! `[links.sims]`: how sims touch players and the market.

use schemars::JsonSchema;
use tollgate_decider::sections;
use tollgate_events::{Count, Id, Map, Quantity, codes, is_default};

/// `max_purses`, where the book leaves it out.
pub const MAX_PURSES: u32 = 5000;

sections! {
    #[derive(Default, PartialEq)]
    #[serde(default)]
    pub struct SimLinks {
        /// Whether a player in a party takes a turn at its kills, as each of its sims does.
        #[serde(skip_serializing_if = "is_default")]
        pub share_kills: bool,
        /// Whose actions the hunters' kills are. Left out, it is `hunter`, or else the first that has any.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub profession: Option<Id>,
        /// The coins that a new hunter is granted, by its wealth band. The band then follows its wallet.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub purses: Option<Purses>,
        /// The coins that a shop is granted when it first opens.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub shop_purse: Option<Quantity>,
        /// A segment that every shop joins. Its `prices` are wholesale prices, which players do not get.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub shop_segment: Option<Id>,
        /// The most hunters, and the most shops, that a world ever grants a purse. Left out, it is 5,000.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub max_purses: Option<Count>,
        /// What the sims' shops deal in, by item.
        #[serde(skip_serializing_if = "Map::is_empty")]
        pub wares: Map<Id, Ware>,
    }

    /// A hunter is in the highest band of whose purse it holds half or more.
    #[derive(PartialEq)]
    pub struct Purses {
        #[serde(default)]
        pub poor: Quantity,
        pub modest: Quantity,
        pub comfortable: Quantity,
        pub rich: Quantity,
    }

    #[derive(PartialEq)]
    pub struct Ware {
        /// What a shop asks for one.
        pub sells: Quantity,
        /// What a shop bids for one. Left out, it buys its stock from the book's shop, at the item's `buy`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub buys: Option<Quantity>,
        /// The most that one shop holds.
        pub stock: Count,
        /// What hunters use it as. They then buy it on the market, and not by `coins.spent`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub supply: Option<Supply>,
    }
}

codes! {
    /// What a hunter uses up.
    #[derive(JsonSchema)]
    pub enum Supply {
        /// For the hits of fighters and archers.
        Soulshot = "soulshot",
        /// For the hits of casters.
        Spiritshot = "spiritshot",
        LesserPotion = "lesser_potion",
        NormalPotion = "normal_potion",
        GreaterPotion = "greater_potion",
        /// It raises the dead.
        Scroll = "scroll",
    }
}

impl Purses {
    /// From the poorest band to the richest.
    pub fn by_band(&self) -> [(&'static str, Quantity); 4] {
        [
            ("poor", self.poor),
            ("modest", self.modest),
            ("comfortable", self.comfortable),
            ("rich", self.rich),
        ]
    }
}
