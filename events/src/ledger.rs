//! Double entry: every change of money is a move between two accounts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, format_smolstr};

use crate::{Amount, Id};

codes! {
    #[derive(JsonSchema)]
    pub enum AccountKind {
        Player = "player",
        Company = "company",
        /// A faucet or a sink. Only these go below zero.
        System = "system",
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    pub kind: AccountKind,
    /// Not an [`Id`], as a system account's prefix can take it past an id's length.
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

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Move {
    pub from: Account,
    pub to: Account,
    pub currency: Id,
    pub amount: Amount,
    pub reason: Id,
}
