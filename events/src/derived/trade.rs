//! The data of the events about goods, and about what waits in escrow.

use schemars::JsonSchema;

use crate::{
    Amount, Count, Id, Timestamp,
    input::{Lot, Meta, Side},
    ledger::{CoinMove, GoodsMove},
};

codes! {
    /// Why something left escrow.
    #[derive(JsonSchema)]
    pub enum Closure {
        Filled = "filled",
        Captured = "captured",
        Released = "released",
        Accepted = "accepted",
        Declined = "declined",
        Sold = "sold",
        Delivered = "delivered",
        Cancelled = "cancelled",
        Expired = "expired",
        Outbid = "outbid",
        /// Its player was frozen.
        Frozen = "frozen",
        /// A reversal undid it, or needed what it held.
        Reversed = "reversed",
        /// A new book lacks its item.
        ItemRemoved = "item_removed",
        /// A new book does not let its item or currency be traded so.
        NotTradable = "not_tradable",
        /// It met as many resting orders as one order may.
        TooManyFills = "too_many_fills",
        WorldClosed = "world_closed",
    }
}

facts! {
    /// After `instance.made`, a `goods.moved` or a `transaction.applied` gives it its first owner.
    pub struct InstanceDescribed {
        pub instance: Id,
        pub item: Id,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub properties: Option<Meta>,
    }

    /// All of it happened at once.
    pub struct TransactionApplied {
        pub reason: Id,
        /// Of currencies.
        pub moves: Vec<CoinMove>,
        /// Of items.
        pub goods: Vec<GoodsMove>,
    }

    pub struct HoldOpened {
        pub hold: Id,
        pub reason: Id,
        pub lots: Vec<Lot>,
        pub until: Timestamp,
    }

    /// The lots go back to the player. After a capture, a `transaction.applied` takes them on.
    pub struct HoldClosed {
        pub hold: Id,
        pub reason: Closure,
        pub lots: Vec<Lot>,
    }

    pub struct OfferTerms {
        pub offer: Id,
        pub from: Id,
        pub to: Id,
        pub give: Vec<Lot>,
        pub want: Vec<Lot>,
        pub until: Timestamp,
    }

    /// `give` goes back to the player. After an acceptance, a `transaction.applied` makes the trade.
    pub struct OfferClosed {
        pub offer: Id,
        pub to: Id,
        pub reason: Closure,
        pub give: Vec<Lot>,
    }

    /// What is left of an order rests in the book.
    pub struct OrderOpened {
        pub order: Id,
        pub side: Side,
        pub item: Id,
        pub count: Count,
        pub price: Amount,
        pub currency: Id,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub until: Option<Timestamp>,
    }

    /// For the owner of a resting order, after the `trade.made`. At a `left` of 0 the order is over.
    pub struct OrderFilled {
        pub order: Id,
        pub side: Side,
        pub item: Id,
        pub count: Count,
        pub price: Amount,
        pub currency: Id,
        pub left: Count,
    }

    /// An order ended with `count` unfilled, and its escrow goes back to the player.
    pub struct OrderClosed {
        pub order: Id,
        pub reason: Closure,
        pub side: Side,
        pub item: Id,
        pub count: Count,
        pub price: Amount,
        pub currency: Id,
    }

    pub struct Trade {
        pub item: Id,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub instance: Option<Id>,
        pub count: Count,
        /// For each.
        pub price: Amount,
        pub currency: Id,
        /// Of them all. The seller pays it.
        pub fee: Amount,
        pub buyer: Id,
        pub seller: Id,
        /// Or the id of the winning bid.
        pub buy_order: Id,
        /// Or the id of the auction.
        pub sell_order: Id,
        /// The side that paid out of escrow. An auction has none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub resting: Option<Side>,
    }

    pub struct AuctionOpened {
        pub auction: Id,
        pub item: Id,
        pub instance: Id,
        pub price: Amount,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub buyout: Option<Amount>,
        pub currency: Id,
        pub until: Timestamp,
    }

    /// The instance goes back to the seller. After a sale, a `trade.made` takes it on.
    pub struct AuctionClosed {
        pub auction: Id,
        pub reason: Closure,
        pub item: Id,
        pub instance: Id,
    }

    pub struct BidOpened {
        pub auction: Id,
        pub bid: Id,
        pub amount: Amount,
        pub currency: Id,
    }

    /// The coins go back to the bidder. After a sale, a `trade.made` takes them on.
    pub struct BidClosed {
        pub auction: Id,
        pub bid: Id,
        pub reason: Closure,
        pub amount: Amount,
        pub currency: Id,
    }

    /// Goods that the game keeps wait in escrow, until it confirms that it has handed them over.
    pub struct DeliveryOpened {
        pub delivery: Id,
        pub item: Id,
        pub count: Count,
    }

    pub struct DeliveryClosed {
        pub delivery: Id,
        /// `delivered` or `reversed`.
        pub reason: Closure,
        pub item: Id,
        pub count: Count,
    }
}
