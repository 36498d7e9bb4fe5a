//! The words of double entry: every change of coins or items is a move of an asset between two accounts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
use smol_str::{SmolStr, ToSmolStr, format_smolstr};

use crate::{Amount, Hex, Id};

codes! {
    #[derive(JsonSchema)]
    pub enum AccountKind {
        Player = "player",
        Company = "company",
        /// A town's common store.
        Bank = "bank",
        /// What a town's resident carries.
        Pack = "pack",
        /// What lies on one tile of a town's map.
        Ground = "ground",
        /// A town's loaded ammunition.
        Sentry = "sentry",
        /// A faucet or a sink. Only these go below zero.
        System = "system",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    pub kind: AccountKind,
    /// A player, a company, a hex as `q,r`, or the name of a faucet or a sink. Empty for the bank and the sentry.
    #[schemars(with = "String")]
    pub owner: SmolStr,
}

/// The faucet that pays for actions.
pub const LABOUR: &str = "labour";
/// Where imported balances come from. They were earned elsewhere, so it is no faucet.
pub const OPENING: &str = "opening";
/// The sink of step 16.
pub const TAX: &str = "tax";

impl Account {
    pub const BANK: Self = Self {
        kind: AccountKind::Bank,
        owner: SmolStr::new_inline(""),
    };
    pub const SENTRY: Self = Self {
        kind: AccountKind::Sentry,
        owner: SmolStr::new_inline(""),
    };

    pub fn pack(player: &Id) -> Self {
        Self {
            kind: AccountKind::Pack,
            owner: player.text(),
        }
    }

    pub fn ground(hex: Hex) -> Self {
        Self {
            kind: AccountKind::Ground,
            owner: hex.to_smolstr(),
        }
    }

    pub fn player(id: &Id) -> Self {
        Self {
            kind: AccountKind::Player,
            owner: id.text(),
        }
    }

    pub fn company(id: &Id) -> Self {
        Self {
            kind: AccountKind::Company,
            owner: id.text(),
        }
    }

    /// `name` has 23 bytes at most.
    pub const fn system(name: &'static str) -> Self {
        Self {
            kind: AccountKind::System,
            owner: SmolStr::new_inline(name),
        }
    }

    /// What a player owes after a reversal shows as this account's balance, below zero.
    pub fn debt_of(player: &Id) -> Self {
        Self::system_for("debt", player)
    }

    /// One of a family, such as `grant:quest`. The prefix keeps a sender's words out of other accounts.
    pub fn system_for(family: &'static str, name: &Id) -> Self {
        Self {
            kind: AccountKind::System,
            owner: format_smolstr!("{family}:{name}"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Asset {
    Currency(Id),
    /// Its amounts are whole.
    Item(Id),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    pub from: Account,
    pub to: Account,
    pub asset: Asset,
    pub amount: Amount,
    pub reason: Id,
}

/// One event's moves, which are applied whole or not at all. A payout's two take no allocation.
pub type Moves = SmallVec<[Move; 2]>;

/// The data of an event that moves coins or items.
pub trait HasMoves {
    /// `player` is the event's.
    fn moves(&self, player: Option<&Id>) -> Moves;
}

/// A move of a currency, as events and SQL spell it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Move")]
pub struct CoinMove {
    pub from: Account,
    pub to: Account,
    pub currency: Id,
    pub amount: Amount,
    pub reason: Id,
}

impl Move {
    #[inline]
    pub fn into_coins(self) -> Option<CoinMove> {
        let Asset::Currency(currency) = self.asset else {
            return None;
        };
        Some(CoinMove {
            from: self.from,
            to: self.to,
            currency,
            amount: self.amount,
            reason: self.reason,
        })
    }
}

impl HasMoves for CoinMove {
    fn moves(&self, _: Option<&Id>) -> Moves {
        smallvec![Move {
            from: self.from.clone(),
            to: self.to.clone(),
            asset: Asset::Currency(self.currency.clone()),
            amount: self.amount,
            reason: self.reason.clone()
        }]
    }
}
