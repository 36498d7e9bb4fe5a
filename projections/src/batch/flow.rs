//! What a move counts as for a system account. The projector and what-if both count with this.

use std::ops::AddAssign;

use tollgate_events::{
    Amount,
    derived::DerivedBody,
    ledger::{Account, AccountKind, RESTORED},
};

/// A reversal undoes a faucet or a sink, and so is netted against it. Its undoing is netted against the reversal.
#[derive(Clone, Copy, Default)]
pub struct AccountFlow {
    /// Paid out, less `clawed_back`.
    pub faucet: Amount,
    /// Taken in, less `refunded`.
    pub sink: Amount,
    pub clawed_back: Amount,
    pub refunded: Amount,
}

impl AccountFlow {
    /// For the account that `event` takes an amount from.
    pub fn leaving(event: &DerivedBody, amount: Amount) -> Self {
        match event {
            DerivedBody::CoinsRecovered(entry) if entry.reason.as_str() == RESTORED => Self {
                faucet: amount,
                clawed_back: -amount,
                ..Self::default()
            },
            DerivedBody::CoinsRecovered(_) => Self {
                sink: -amount,
                refunded: amount,
                ..Self::default()
            },
            _ => Self {
                faucet: amount,
                ..Self::default()
            },
        }
    }

    /// For the account that `event` gives an amount to.
    pub fn entering(event: &DerivedBody, amount: Amount) -> Self {
        match event {
            DerivedBody::CoinsRecovered(entry) if entry.reason.as_str() == RESTORED => Self {
                sink: amount,
                refunded: -amount,
                ..Self::default()
            },
            DerivedBody::CoinsRecovered(_) => Self {
                faucet: -amount,
                clawed_back: amount,
                ..Self::default()
            },
            _ => Self {
                sink: amount,
                ..Self::default()
            },
        }
    }
}

impl AddAssign for AccountFlow {
    fn add_assign(&mut self, other: Self) {
        self.faucet += other.faucet;
        self.sink += other.sink;
        self.clawed_back += other.clawed_back;
        self.refunded += other.refunded;
    }
}

/// Whose debt an account is, if it is one.
pub fn debtor(account: &Account) -> Option<&str> {
    account
        .owner
        .strip_prefix("debt:")
        .filter(|_| account.kind == AccountKind::System)
}
