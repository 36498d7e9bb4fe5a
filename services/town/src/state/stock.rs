use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Amount, Id,
    ledger::{Account, Asset, Move},
};
use tollgate_ledger::{CannotGive, Ledger};

/// A town's ledger, read in whole items.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Stock(Ledger);

impl Stock {
    pub(crate) fn count(&self, account: &Account, item: &Id) -> u64 {
        whole(self.0.balance(account, &Asset::Item(item.clone())))
    }

    /// What `account` holds any of.
    pub(crate) fn of(&self, account: &Account) -> BTreeMap<Id, u64> {
        let held = self
            .0
            .items_of(account)
            .filter(|(_, amount)| *amount > Amount::ZERO);
        let held = held.map(|(item, amount)| (item.clone(), whole(amount)));
        held.collect()
    }

    pub(crate) fn post(&mut self, moves: &[Move]) -> Result<(), CannotGive> {
        self.0.post(moves)?;
        self.0.forget_emptied(moves);
        Ok(())
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }
}

fn whole(amount: Amount) -> u64 {
    assert!(
        amount >= Amount::ZERO,
        "only a faucet is below zero, and no rule counts one"
    );
    (amount.millionths() / Amount::whole(1).millionths()) as u64
}
