//! Double-entry balances of coins and items: payout's money, and each town's stock.

use serde::{Deserialize, Serialize};
use tollgate_collections::or_new;
use tollgate_events::{
    Amount, Id, Map,
    diagnose::quote,
    ledger::{Account, AccountKind, Asset, Move},
};

/// What each account holds of one asset.
pub type Balances = Map<Account, Amount>;

/// Each asset sums to zero, because nothing but [`Self::post`] changes a balance.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger(Map<Asset, Balances>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {} cannot give {amount} {asset}", account.kind, quote(&account.owner))]
pub struct CannotGive {
    pub account: Account,
    pub asset: Id,
    pub amount: Amount,
}

impl Ledger {
    pub fn balance(&self, account: &Account, asset: &Asset) -> Amount {
        let held = self
            .balances(asset)
            .and_then(|balances| balances.get(account));
        held.copied().unwrap_or_default()
    }

    /// `None` for an asset that has never moved.
    pub fn balances(&self, asset: &Asset) -> Option<&Balances> {
        self.0.get(asset)
    }

    /// Each asset that `account` has ever held and not had forgotten, in the order that the assets first moved.
    pub fn holdings(&self, account: &Account) -> impl Iterator<Item = (&Asset, Amount)> {
        self.0
            .iter()
            .filter_map(|(asset, balances)| Some((asset, *balances.get(account)?)))
    }

    /// Applies all the moves, or none if they would leave any but a system account below zero.
    pub fn post(&mut self, moves: &[Move]) -> Result<(), CannotGive> {
        self.check(moves)?;
        for entry in moves {
            let balances = or_new(&mut self.0, &entry.asset);
            *or_new(balances, &entry.from) -= entry.amount;
            *or_new(balances, &entry.to) += entry.amount;
        }
        debug_assert!(
            moves
                .iter()
                .all(|entry| entry.from.kind == AccountKind::System
                    || self.balance(&entry.from, &entry.asset) >= Amount::ZERO)
        );
        Ok(())
    }

    /// Forgets each account that `moves`, once posted, have left with nothing.
    pub fn forget_emptied(&mut self, moves: &[Move]) {
        for Move { from, asset, .. } in moves {
            if let Some(balances) = self.0.get_mut(asset)
                && balances.get(from) == Some(&Amount::ZERO)
            {
                balances.swap_remove(from);
                if balances.len() < balances.capacity() / 4 {
                    balances.shrink_to_fit();
                }
            }
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.values_mut().for_each(Balances::shrink_to_fit);
        self.0.shrink_to_fit();
    }

    fn check(&self, moves: &[Move]) -> Result<(), CannotGive> {
        if let Some(entry) = moves.iter().find(|entry| entry.amount < Amount::ZERO) {
            return Err(CannotGive::new(&entry.from, &entry.asset, entry.amount));
        }
        // Most moves are payouts, which come from a faucet and so cannot overdraw.
        if moves
            .iter()
            .all(|entry| entry.from.kind == AccountKind::System)
        {
            return Ok(());
        }
        let mut given = Map::<(&Account, &Asset), Amount>::default();
        for entry in moves {
            *given.entry((&entry.from, &entry.asset)).or_default() += entry.amount;
            *given.entry((&entry.to, &entry.asset)).or_default() -= entry.amount;
        }
        for ((account, asset), amount) in given {
            if account.kind != AccountKind::System && self.balance(account, asset) < amount {
                return Err(CannotGive::new(account, asset, amount));
            }
        }
        Ok(())
    }
}

impl CannotGive {
    fn new(account: &Account, asset: &Asset, amount: Amount) -> Self {
        let (Asset::Currency(asset) | Asset::Item(asset)) = asset;
        Self {
            account: account.clone(),
            asset: asset.clone(),
            amount,
        }
    }
}
