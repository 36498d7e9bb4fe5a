use uuid::Uuid;

use crate::{
    Amount, Id, Text,
    derived::{Derived, Outcome, XpGained},
    diagnose::Fault,
    ledger::{AccountKind, Move},
};

/// No one event can have moved more.
const MOST: Amount = Amount::whole(10_i128.pow(25));
const MOST_MOVES: usize = 2;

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
        pub moves: Vec<Move>,
        pub xp: Option<XpGained>,
    }
}

impl Reversed {
    /// `None` for what cannot be reversed. Wages are undone by their payouts, and a reversal's own moves stand.
    pub fn of(event: &Derived) -> Option<Self> {
        let xp = match &event.body {
            Outcome::PayoutIssued(receipt) => Some(XpGained {
                profession: receipt.profession.clone(),
                amount: receipt.xp,
            }),
            Outcome::CoinsMoved(_) => None,
            _ => return None,
        };
        Some(Self {
            event: event.id,
            player: event.player.clone()?,
            moves: event.moves().collect(),
            xp,
        })
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        let mut accounts = self.moves.iter().flat_map(|entry| [&entry.from, &entry.to]);
        let amounts = self
            .moves
            .iter()
            .map(|entry| entry.amount)
            .chain(self.xp.as_ref().map(|xp| xp.amount));
        // A system account is a family and an id, with a colon between.
        let is_named = |owner: &str| {
            owner.splitn(2, ':').all(|part| part.parse::<Id>().is_ok())
                || owner.parse::<Id>().is_ok()
        };
        let held = self
            .moves
            .iter()
            .filter(|entry| entry.to.kind != AccountKind::System);
        let message = if self.moves.len() > MOST_MOVES || held.count() > 1 {
            "no event makes these moves"
        } else if self
            .moves
            .iter()
            .any(|entry| entry.from.kind == AccountKind::Company || entry.from == entry.to)
        {
            "wages cannot be reversed, nor can a move to the same account; reverse the payouts"
        } else if amounts
            .into_iter()
            .any(|amount| !(Amount::ZERO..=MOST).contains(&amount))
        {
            "an amount is below zero, or more than any event moves"
        } else if !accounts.all(|account| is_named(&account.owner)) {
            "an account's owner is no id"
        } else {
            return Ok(());
        };
        Err(Fault::value(&["of"], message))
    }
}
