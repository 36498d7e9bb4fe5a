//! The data of the requests that move goods: transactions, holds, offers, the market and auctions.

use schemars::JsonSchema;

use super::Meta;
use crate::{
    Amount, Count, Id,
    ledger::{Asset, Party},
};

codes! {
    #[derive(JsonSchema)]
    pub enum Side {
        Buy = "buy",
        Sell = "sell",
    }
}

impl Side {
    pub fn opposite(self) -> Self {
        match self {
            Self::Buy => Self::Sell,
            Self::Sell => Self::Buy,
        }
    }
}

requests! {
    pub struct Transaction {
        pub reason: Id,
        /// They are applied whole or not at all.
        pub moves: Vec<RequestedMove>,
    }

    /// With no `item` it moves a currency, and with neither, the book's own.
    pub struct RequestedMove {
        pub from: Party,
        pub to: Party,
        /// Whole, for an item.
        #[serde(deserialize_with = "Amount::not_negative")]
        pub amount: Amount,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub item: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub currency: Option<Id>,
        /// Which one of a unique item. Out of a `system` account, the id of a new one.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub instance: Option<Id>,
        /// Of the new instances that a move out of a `system` account makes.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub properties: Option<Meta>,
    }

    /// Some of one item or currency. With neither, it is of the book's own currency.
    pub struct Lot {
        /// Whole, for an item.
        #[serde(deserialize_with = "Amount::not_negative")]
        pub amount: Amount,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub item: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub currency: Option<Id>,
        /// Which one of a unique item.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub instance: Option<Id>,
    }

    pub struct NewProperties {
        pub instance: Id,
        /// In place of all that it has.
        pub properties: Meta,
    }

    pub struct HoldRequest {
        pub reason: Id,
        pub lots: Vec<Lot>,
        /// A day, if it is left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub duration_s: Option<Count>,
    }

    pub struct Capture {
        /// The id of the `hold.requested`.
        pub hold: Id,
        /// The system account named by the hold's `reason`, if it is left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub to: Option<Party>,
        /// For a hold of one lot: how much of it to take. The rest is released.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub amount: Option<Amount>,
    }

    pub struct HoldChoice {
        /// The id of the `hold.requested`.
        pub hold: Id,
    }

    pub struct TradeOffer {
        pub to: Id,
        #[serde(default)]
        pub give: Vec<Lot>,
        #[serde(default)]
        pub want: Vec<Lot>,
        /// A day, if it is left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub duration_s: Option<Count>,
    }

    pub struct OfferChoice {
        /// The id of the `trade.offered`.
        pub offer: Id,
    }

    pub struct MarketOrder {
        pub side: Side,
        pub item: Id,
        pub count: Count,
        /// For each: the most to pay, or the least to take.
        #[serde(deserialize_with = "Amount::positive")]
        pub price: Amount,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub currency: Option<Id>,
        /// Left out, it stays until it is filled or cancelled.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub duration_s: Option<Count>,
    }

    pub struct OrderChoice {
        /// The id of the `order.placed`.
        pub order: Id,
    }

    pub struct AuctionStart {
        pub item: Id,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub instance: Option<Id>,
        /// The lowest bid.
        #[serde(deserialize_with = "Amount::positive")]
        pub price: Amount,
        /// A bid of this much wins at once.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub buyout: Option<Amount>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub currency: Option<Id>,
        /// A day, if it is left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub duration_s: Option<Count>,
    }

    pub struct Bid {
        /// The id of the `auction.started`.
        pub auction: Id,
        #[serde(deserialize_with = "Amount::positive")]
        pub amount: Amount,
    }

    pub struct AuctionChoice {
        /// The id of the `auction.started`.
        pub auction: Id,
    }

    pub struct DeliveryChoice {
        /// As `delivery.opened` gave it.
        pub delivery: Id,
    }
}

impl RequestedMove {
    pub fn lot(&self) -> Lot {
        Lot {
            amount: self.amount,
            item: self.item.clone(),
            currency: self.currency.clone(),
            instance: self.instance.clone(),
        }
    }
}

impl Lot {
    pub fn coins(currency: &Id, amount: Amount) -> Self {
        Self {
            amount,
            item: None,
            currency: Some(currency.clone()),
            instance: None,
        }
    }

    /// What an order must have in escrow.
    pub fn backing(side: Side, item: &Id, count: u32, price: Amount, currency: &Id) -> Self {
        match side {
            Side::Buy => Self::coins(currency, price.times(count)),
            Side::Sell => Self::goods(item, count, None),
        }
    }

    /// `None` until the rules have named its currency.
    pub fn asset(&self) -> Option<Asset> {
        let item = self.item.clone().map(Asset::Item);
        item.or_else(|| self.currency.clone().map(Asset::Currency))
    }

    pub fn goods(item: &Id, count: u32, instance: Option<&Id>) -> Self {
        Self {
            amount: Count(count).into(),
            item: Some(item.clone()),
            currency: None,
            instance: instance.cloned(),
        }
    }
}
