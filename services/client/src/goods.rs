//! What a player owns, has on offer, and is waiting for.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};
use tollgate_events::{Amount, Id, Timestamp, input::Side};

/// One of a unique item.
#[derive(Debug, Clone, Deserialize)]
pub struct Instance {
    #[serde(rename = "instance")]
    pub id: Id,
    pub item: Id,
    pub properties: Option<Map<String, Value>>,
}

/// What a player's orders, holds, offers, auctions and bids have set aside.
#[derive(Debug, Clone, Deserialize)]
pub struct Escrow {
    pub balances: BTreeMap<Id, Amount>,
    pub items: BTreeMap<Id, u64>,
}

/// An open order on the market.
#[derive(Debug, Clone, Deserialize)]
pub struct Order {
    #[serde(rename = "order")]
    pub id: Id,
    pub side: Side,
    pub item: Id,
    /// What is left of it.
    pub count: u64,
    pub price: Amount,
    pub currency: Id,
    pub until: Option<Timestamp>,
}

/// Goods for the game to hand over. It waits until a `delivery.confirmed` names its id.
#[derive(Debug, Clone, Deserialize)]
pub struct Delivery {
    #[serde(rename = "delivery")]
    pub id: Id,
    pub item: Id,
    pub count: u64,
}
