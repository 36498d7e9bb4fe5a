//! The data of the payout service's events, other than receipts and skips.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Amount, Count, Id, Text, Timestamp, Zone,
    input::Lot,
    is_default,
    ledger::{Account, Asset, HasMoves, Move, Moves},
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Payslip {
    pub company: Id,
    pub amount: Amount,
    pub currency: Id,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct XpGained {
    pub profession: Id,
    pub amount: Amount,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RankReached {
    pub profession: Id,
    pub rank: Id,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Slot {
    pub profession: Id,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct MasteryGained {
    pub profession: Id,
    pub mastery: Id,
}

codes! {
    /// What a shop item does.
    #[derive(schemars::JsonSchema)]
    pub enum Effect {
        /// One more profession slot, once and for good.
        Slot = "slot",
        /// Step 14, for a time.
        Booster = "booster",
        /// Shorter ability cooldowns, for a time.
        CooldownPass = "cooldown_pass",
        /// Faster trait gain, for a time.
        TraitBoost = "trait_boost",
        /// One `chunks.revealed`.
        RevealToken = "reveal_token",
        /// Pays out another currency.
        Exchange = "exchange",
        /// Puts items in the player's inventory.
        Goods = "goods",
        /// A draw from a loot table.
        Loot = "loot",
        /// Nothing here: the game delivers it on seeing `item.purchased`.
        Hook = "hook",
    }
}

impl Effect {
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Booster | Self::CooldownPass | Self::TraitBoost)
    }
}

/// The price is moved by a `coins.moved` beside it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Purchase {
    pub item: Id,
    pub effect: Effect,
    /// Left out when it is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<Count>,
    /// Of them all.
    pub price: Amount,
    pub currency: Id,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<u32>,
    /// When a timed effect now ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
    /// It arrived after one that ends later, which stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub backdated: bool,
}

facts! {
    /// The price is moved by a `coins.moved` beside it.
    pub struct ItemSold {
        pub item: Id,
        pub count: Count,
        /// Of them all.
        pub price: Amount,
        pub currency: Id,
    }

    pub struct SegmentEntered {
        pub segment: Id,
        pub until: Option<Timestamp>,
        /// It arrived after a join or a departure that is stamped later, which stands.
        #[serde(default, skip_serializing_if = "is_default")]
        pub backdated: bool,
    }

    pub struct SegmentExited {
        pub segment: Id,
        /// The book would put them in it, and now passes them over until they join.
        #[serde(default, skip_serializing_if = "is_default")]
        pub opted_out: bool,
        /// It arrived after a join or a departure that is stamped later, which stands.
        #[serde(default, skip_serializing_if = "is_default")]
        pub backdated: bool,
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RushBegan {
    pub profession: Option<Id>,
    pub until: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Employment {
    pub company: Id,
    pub profession: Id,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ShiftChanged {
    pub clocked_in: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ZoneEntered {
    pub zone: Zone,
    pub from: Zone,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ZonesRevealed {
    /// Nine, row by row from the lowest `z` and `x`.
    pub chunks: Vec<RevealedChunk>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RevealedChunk {
    pub x: i32,
    pub z: i32,
    /// Null for an unloaded chunk, whose zone is unknown.
    pub zone: Option<Zone>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DropGranted {
    pub item: Id,
    pub profession: Id,
    /// The passive or mastery that gave it.
    pub source: Id,
    pub action: Id,
    pub region: Option<Id>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AbilityUsed {
    pub profession: Id,
    pub ability: Id,
    /// Null when it found nothing, and so starts no cooldown.
    pub ready_at: Option<Timestamp>,
    pub cooldown_pass: bool,
    /// For one with a `boost`: when that ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
    /// It arrived after one that ends later, which stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub backdated: bool,
}

/// A pass was bought while this ability's cooldown ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CooldownShortened {
    pub profession: Id,
    pub ability: Id,
    pub ready_at: Timestamp,
    /// It arrived after one that ends later, which stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub backdated: bool,
}

/// In a `reversal.lifted`, what it says was taken back is given again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ReversalApplied {
    #[schemars(with = "String", extend("format" = "uuid"))]
    pub event: uuid::Uuid,
    pub reason: Text,
    /// The job XP taken back.
    pub xp: Option<XpGained>,
    /// The trait points taken back, in the profession of `xp`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trait_points: u64,
    /// The traits with counts of their own, which lose as many.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traits: Vec<Id>,
    /// The id that the cause of `event` was sent with. Edition 1 did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<Id>,
}

/// A refunded purchase was taken away. For a hook, that is the game's to do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Revocation {
    pub item: Id,
    pub effect: Effect,
    /// How many are taken away. Left out when it is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<Count>,
    /// The id of the `shop.ordered`.
    pub order: Id,
    /// With `until`, where other purchases keep a timed effect running.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub level: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
}

/// Its charter was refunded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CompanyClosed {
    pub company: Id,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FreezeChanged {
    pub frozen: bool,
}

facts! {
    pub struct BanChanged {
        pub banned: bool,
    }

    /// The moves are beside it, as `coins.recovered` and `goods.recovered`.
    pub struct ClawbackApplied {
        pub from: Account,
        pub to: Id,
        /// It names its item or its currency.
        pub lot: Lot,
    }
}

impl HasMoves for Payslip {
    fn moves(&self, player: Option<&Id>) -> Moves {
        let wage = |player| Move {
            from: Account::company(&self.company),
            to: Account::player(player),
            asset: Asset::Currency(self.currency.clone()),
            amount: self.amount,
            reason: Id::literal("payslip"),
        };
        player.map(wage).into_iter().collect()
    }
}
