//! What a trace finds, as HTTP gives it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount, Id, codes,
    input::Lot,
    ledger::{Account, Party},
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trace {
    /// What the traced events paid, for each currency and item.
    pub sources: Vec<Lot>,
    /// A row for each account and each currency or item, nearest to the source first.
    pub accounts: Vec<Holding>,
    /// The sum of the moves of each kind between two accounts, in the order that they began.
    pub flows: Vec<Flow>,
    /// What a clawback would take.
    pub takings: Vec<Taking>,
    /// What those who gave fair value got, and are not charged.
    pub spared: Vec<Taking>,
    /// What staff should know before they act, in sentences.
    pub notes: Vec<String>,
    /// How many `clawback.ordered` events the world has had.
    pub clawbacks_before: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Taking {
    pub from: Party,
    /// The player whom the source paid.
    pub to: Id,
    pub lot: Lot,
}

/// `came` is the sum of `passed_on`, `held`, `spent`, `sold`, `fees` and `taken_back`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Holding {
    /// A player, with their escrow and the wages owed to them, or a group.
    pub account: Account,
    /// 0 for an account that a source paid, 1 for one that it paid in turn, and so on.
    pub hop: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub currency: Option<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instance: Option<Id>,
    pub came: Amount,
    pub passed_on: Amount,
    pub held: Amount,
    /// In a sink, or at a fair price.
    pub spent: Amount,
    /// Items that were sold for coins, which are followed in their place.
    pub sold: Amount,
    pub fees: Amount,
    /// What a reversal or a clawback found still there.
    pub taken_back: Amount,
    /// What it got in return for fair value. That is no part of `came`.
    pub earned: Amount,
    /// What a clawback would take from it.
    pub charged: Amount,
}

impl Holding {
    /// Such as `coin`, `iron`, or `sword s1` for an instance.
    pub fn asset(&self) -> String {
        asset_name([&self.currency, &self.item, &self.instance])
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Flow {
    pub from: Account,
    pub to: Account,
    pub kind: FlowKind,
    pub lot: Lot,
    /// The id of the first event that made such a move.
    pub cause: Id,
}

impl Flow {
    /// As [`Holding::asset`].
    pub fn asset(&self) -> String {
        asset_name([&self.lot.currency, &self.lot.item, &self.lot.instance])
    }
}

fn asset_name(ids: [&Option<Id>; 3]) -> String {
    Vec::from_iter(ids.into_iter().flatten().map(Id::as_str)).join(" ")
}

codes! {
    #[derive(JsonSchema)]
    pub enum FlowKind {
        /// A move of the traced events themselves.
        Source = "source",
        /// Given for nothing.
        Passed = "passed",
        /// Given for fair value.
        Fair = "fair",
        /// Given for something whose worth is not known.
        Unpriced = "unpriced",
        /// The part of a price that was far above the worth of what it bought.
        Excess = "excess",
        /// The coins that traced items were sold for.
        Proceeds = "proceeds",
        Spent = "spent",
        Fee = "fee",
        /// Moved by a reversal, or by the undoing of one.
        Reversed = "reversed",
    }
}

impl FlowKind {
    /// Whether its taker gave something for it, and so is not charged unless named.
    pub fn is_earned(self) -> bool {
        matches!(self, Self::Fair | Self::Unpriced)
    }
}
