//! Whose money an account holds.

use std::borrow::Cow;

use tollgate_events::{
    Amount, Id,
    ledger::{Account, AccountKind},
};

use super::flow::debtor;

pub(super) struct Holder<'a> {
    pub player: Cow<'a, Id>,
    pub part: Part,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Wallet,
    /// What a company holds for the player.
    Wages,
    Escrow,
    Debt,
}

/// A player's money in one currency, or a change to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Money {
    pub balance: Amount,
    pub owed: Amount,
    pub escrow: Amount,
    pub debt: Amount,
}

impl<'a> Holder<'a> {
    /// `None` for a faucet, a sink or a group. `own` is the player of the event that names the account.
    pub(super) fn of(account: &Account, own: Option<&'a Id>) -> Option<Self> {
        let named = |name: &str| match own {
            Some(own) if own.as_str() == name => Some(Cow::Borrowed(own)),
            _ => name.parse().ok().map(Cow::Owned),
        };
        let (player, part) = match account.kind {
            AccountKind::Player => (named(&account.owner)?, Part::Wallet),
            AccountKind::Escrow => (named(&account.owner)?, Part::Escrow),
            AccountKind::Company => (Cow::Borrowed(own?), Part::Wages),
            _ => (named(debtor(account)?)?, Part::Debt),
        };
        Some(Self { player, part })
    }
}

impl Money {
    /// `change` is that of the account's balance, which for a debt is below zero.
    pub(super) fn add(&mut self, part: Part, change: Amount) {
        match part {
            Part::Wallet => self.balance += change,
            Part::Wages => self.owed += change,
            Part::Escrow => self.escrow += change,
            Part::Debt => self.debt -= change,
        }
    }
}
