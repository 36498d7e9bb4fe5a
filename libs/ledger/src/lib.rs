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
pub struct Ledger {
    /// Apart from the items, so that reading a wallet takes no longer in a world with thousands of those.
    currencies: Map<Id, Balances>,
    items: Map<Id, Balances>,
}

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
        match asset {
            Asset::Currency(id) => self.currencies.get(id),
            Asset::Item(id) => self.items.get(id),
        }
    }

    /// Each that `account` has ever held and not had forgotten, in the order that they first moved.
    pub fn currencies_of(&self, account: &Account) -> impl Iterator<Item = (&Id, Amount)> {
        held_by(&self.currencies, account)
    }

    /// As [`Self::currencies_of`].
    pub fn items_of(&self, account: &Account) -> impl Iterator<Item = (&Id, Amount)> {
        held_by(&self.items, account)
    }

    /// Every asset that has ever moved.
    pub fn assets(&self) -> impl Iterator<Item = (Asset, &Balances)> {
        let currencies = self
            .currencies
            .iter()
            .map(|(id, balances)| (Asset::Currency(id.clone()), balances));
        currencies.chain(
            self.items
                .iter()
                .map(|(id, balances)| (Asset::Item(id.clone()), balances)),
        )
    }

    /// Applies all the moves, or none if they would leave any but a system account below zero.
    pub fn post(&mut self, moves: &[Move]) -> Result<(), CannotGive> {
        self.check(moves)?;
        for entry in moves {
            let balances = self.balances_mut(&entry.asset);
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
            let balances = self.balances_mut(asset);
            if balances.get(from) == Some(&Amount::ZERO) {
                balances.swap_remove(from);
                if balances.len() < balances.capacity() / 4 {
                    balances.shrink_to_fit();
                }
            }
        }
    }

    pub fn shrink_to_fit(&mut self) {
        for assets in [&mut self.currencies, &mut self.items] {
            assets.values_mut().for_each(Balances::shrink_to_fit);
            assets.shrink_to_fit();
        }
    }

    fn balances_mut(&mut self, asset: &Asset) -> &mut Balances {
        match asset {
            Asset::Currency(id) => or_new(&mut self.currencies, id),
            Asset::Item(id) => or_new(&mut self.items, id),
        }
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

fn held_by<'a>(
    assets: &'a Map<Id, Balances>,
    account: &Account,
) -> impl Iterator<Item = (&'a Id, Amount)> {
    assets
        .iter()
        .filter_map(|(id, balances)| Some((id, *balances.get(account)?)))
}

impl CannotGive {
    fn new(account: &Account, asset: &Asset, amount: Amount) -> Self {
        Self {
            account: account.clone(),
            asset: asset.id().clone(),
            amount,
        }
    }
}
