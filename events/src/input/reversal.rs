use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Privilege;
use crate::{
    Count, Id, Text,
    derived::{Effect, SkillXp, XpGained},
    is_default,
    ledger::{AccountKind, CoinMove, GoodsMove},
};

requests! {
    /// `reversal.ordered` and `reversal.undone`. It has either `event` or `of`.
    pub struct Reversal {
        /// The id that the event to undo was sent with.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub event: Option<Id>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub of: Option<Reversed>,
        pub reason: Text,
    }

    /// One derived event, and what it gave.
    #[derive(Hash)]
    pub struct Reversed {
        /// The id of the derived event.
        #[schemars(with = "String", extend("format" = "uuid"))]
        pub event: Uuid,
        pub player: Id,
        pub moves: Vec<CoinMove>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub goods: Vec<GoodsMove>,
        pub xp: Option<XpGained>,
    }
}

/// What a reversal undoes, as the gateway found it in the logs. The rules then need no history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Undone {
    /// The id of the input.
    pub event: Id,
    /// In the order that they happened.
    pub parts: Vec<Part>,
}

/// One result of an input, with all that goes when it is reversed. Each is reversed once.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Part {
    pub of: Reversed,
    #[serde(default, skip_serializing_if = "is_default")]
    pub trait_points: u64,
    /// The traits with counts of their own, which gained as many.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traits: Vec<Id>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<SkillXp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub privilege: Option<Privilege>,
    /// What its move paid for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bought: Option<Bought>,
    /// The order, hold, offer, auction or bid that it put in escrow, or the charge that it began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opened: Option<Id>,
    /// Whether it is a transaction or a trade. Each of its moves then goes back to the account that it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_deal: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bought {
    Item {
        item: Id,
        effect: Effect,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        count: Option<Count>,
    },
    Charter {
        company: Id,
    },
}

impl Part {
    /// With nothing but what `of` says.
    pub fn bare(of: Reversed) -> Self {
        Self {
            of,
            trait_points: 0,
            traits: Vec::new(),
            skills: Vec::new(),
            privilege: None,
            bought: None,
            opened: None,
            is_deal: false,
        }
    }

    /// Whether reversing it gives anyone coins or goods back, or clears a debt.
    pub fn gives_back(&self) -> bool {
        let is_theirs = |entry: &GoodsMove| entry.from.kind != AccountKind::System;
        self.of.refunds().next().is_some() || (self.is_deal && self.of.goods.iter().any(is_theirs))
    }
}

impl Undone {
    /// What undoing its reversal gives again. Nothing, of a purchase: its goods would come back without their price.
    pub fn restorable(&self) -> impl Iterator<Item = &Part> {
        let is_purchase = self.parts.iter().any(|part| part.bought.is_some());
        (self.parts.iter()).filter(move |part| !is_purchase && part.opened.is_none())
    }
}

impl Reversed {
    /// Whether an event of edition 1 could have made its moves.
    pub fn fits_edition_1(&self) -> bool {
        let accounts = self.moves.iter().flat_map(|entry| [&entry.from, &entry.to]);
        let held = (self.moves.iter()).filter(|entry| entry.to.kind != AccountKind::System);
        self.goods.is_empty()
            && self.moves.len() <= 2
            && held.count() <= 1
            && accounts
                .into_iter()
                .all(|account| account.kind != AccountKind::Group)
    }

    /// The moves whose reversal gives a player coins back, or clears a debt.
    pub fn refunds(&self) -> impl Iterator<Item = &CoinMove> {
        self.moves.iter().filter(|entry| {
            entry.from.kind != AccountKind::System || entry.from.owner.starts_with("debt:")
        })
    }
}
