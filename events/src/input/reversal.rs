use uuid::Uuid;

use crate::{
    Id, Text,
    derived::{Derived, DerivedBody, XpGained},
    ledger::CoinMove,
};

requests! {
    /// `reversal.ordered`. The rules keep no history, so it carries what it undoes, and the audit checks that.
    pub struct Reversal {
        pub of: Reversed,
        pub reason: Text,
    }

    pub struct Reversed {
        /// The id of the derived event.
        #[schemars(with = "String", extend("format" = "uuid"))]
        pub event: Uuid,
        pub player: Id,
        pub moves: Vec<CoinMove>,
        pub xp: Option<XpGained>,
    }
}

impl Reversed {
    /// `None` for what cannot be reversed. Wages are undone by their payouts, and a reversal's own moves stand.
    pub fn of(event: &Derived) -> Option<Self> {
        let xp = match &event.body {
            DerivedBody::PayoutIssued(receipt) => Some(XpGained {
                profession: receipt.profession.clone(),
                amount: receipt.xp,
            }),
            DerivedBody::CoinsMoved(_) => None,
            _ => return None,
        };
        Some(Self {
            event: event.id,
            player: event.player.clone()?,
            moves: event.coin_moves().collect(),
            xp,
        })
    }
}
