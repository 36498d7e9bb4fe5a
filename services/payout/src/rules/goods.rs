//! The shop, items and the market.

use schemars::JsonSchema;
use tollgate_decider::sections;
use tollgate_events::{
    Count, Factor, Id, Map, Quantity, Text, codes, derived::Effect, is_default, limits,
};

use super::{
    Money, Rules,
    catalogue::{is_true, yes},
};
use crate::state::Quota;

sections! {
    /// An entry of the shop.
    pub struct Item {
        pub effect: Effect,
        pub price: Quantity,
        /// Of the price, when it is not `payout.currency`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub currency: Option<Id>,
        /// For a booster, a cooldown pass or a trait boost.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub duration_s: Option<Count>,
        /// For an exchange.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub gives: Option<Money>,
        /// For goods: how many of each item the bundle has.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub items: Map<Id, Count>,
        /// For loot: the table that it draws from once.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub loot: Option<Id>,
        /// How many can be bought in all, by everyone together.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub stock: Option<Count>,
        /// The same, between two midnights.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub daily_stock: Option<Count>,
        /// How many one player can buy in all.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub limit: Option<Count>,
        /// The same, between two midnights.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub daily_limit: Option<Count>,
    }

    /// Something that players can have.
    pub struct Goods {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub name: Option<Text>,
        /// Each one is an instance, with its own id, properties and chain of owners.
        #[serde(default, skip_serializing_if = "is_default")]
        pub unique: bool,
        /// When false, it cannot pass from one player to another.
        #[serde(default = "yes", skip_serializing_if = "is_true")]
        pub tradable: bool,
        /// What `shop.ordered` charges for one.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub buy: Option<Quantity>,
        /// What `sale.requested` pays for one.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub sell: Option<Quantity>,
        /// Of `buy` and `sell`, when it is not `payout.currency`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub currency: Option<Id>,
        /// Left out, Tollgate keeps the inventories.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub held_by: Option<Holder>,
        /// How many can be bought in all, by everyone together.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub stock: Option<Count>,
        /// The same, between two midnights.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub daily_stock: Option<Count>,
        /// How many one player can buy in all.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub limit: Option<Count>,
        /// The same, between two midnights.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub daily_limit: Option<Count>,
    }

    #[derive(Default, PartialEq)]
    pub struct Market {
        /// The share of each trade, from 0 to 1, that is taken from what the seller gets.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub fee: Option<Factor>,
        /// For one player, up to 1,000. At 0 there are no orders and no auctions.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub max_open_orders: Option<Count>,
    }
}

codes! {
    /// Who knows how many of an item each player has.
    #[derive(JsonSchema)]
    pub enum Holder {
        /// The game keeps the goods. Tollgate has them only between a player's handing them in and their delivery.
        Game = "game",
    }
}

impl Item {
    pub(crate) fn stock(&self) -> Quota {
        Quota(self.stock, self.daily_stock)
    }

    pub(crate) fn limit(&self) -> Quota {
        Quota(self.limit, self.daily_limit)
    }

    /// Whether a stock or a limit ends its sale.
    pub fn is_rationed(&self) -> bool {
        self.stock().is_set() || self.limit().is_set()
    }
}

impl Goods {
    /// Whether a stock or a limit ends its sale.
    pub fn is_rationed(&self) -> bool {
        Quota(self.stock, self.daily_stock).is_set() || Quota(self.limit, self.daily_limit).is_set()
    }

    /// The shop entry that sells one, if it has a `buy`.
    pub(super) fn as_ware(&self, id: &Id) -> Option<Item> {
        Some(Item {
            effect: Effect::Goods,
            price: self.buy?,
            currency: self.currency.clone(),
            duration_s: None,
            gives: None,
            loot: None,
            items: Map::from_iter([(id.clone(), Count(1))]),
            stock: self.stock,
            daily_stock: self.daily_stock,
            limit: self.limit,
            daily_limit: self.daily_limit,
        })
    }
}

impl Market {
    pub(crate) fn open_orders(&self) -> u32 {
        self.max_open_orders
            .map_or(limits::OPEN_ORDERS, |most| most.0)
    }
}

impl Rules {
    /// What `shop.ordered` buys by this id.
    pub(crate) fn ware(&self, id: &Id) -> Option<&Item> {
        self.shop.get(id).or_else(|| self.single_wares.get(id))
    }

    pub(crate) fn is_held_by_game(&self, item: &Id) -> bool {
        self.items
            .get(item)
            .is_some_and(|goods| goods.held_by.is_some())
    }

    /// One that the book has dropped can still be traded, so that nobody loses money by it.
    pub(crate) fn is_tradable_currency(&self, currency: &Id) -> bool {
        self.currencies
            .get(currency)
            .is_none_or(|currency| currency.tradable)
    }

    pub(crate) fn currency_or_own<'a>(&'a self, currency: Option<&'a Id>) -> &'a Id {
        currency.unwrap_or(&self.payout.currency)
    }
}
