use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    Count, Id, Text,
    derived::{Effect, SkillXp, XpGained},
    is_default,
    ledger::{AccountKind, CoinMove},
};

requests! {
    /// `reversal.ordered`. It has either `event` or `of`.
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<SkillXp>,
    /// What its move paid for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bought: Option<Bought>,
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

impl Reversed {
    /// The moves whose reversal gives a player coins back, or clears a debt.
    pub fn refunds(&self) -> impl Iterator<Item = &CoinMove> {
        self.moves.iter().filter(|entry| {
            entry.from.kind != AccountKind::System || entry.from.owner.starts_with("debt:")
        })
    }
}
