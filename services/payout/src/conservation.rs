//! Counts a world's holdings afresh, for the audit.

use tollgate_events::{
    Amount, Id, Map,
    diagnose::quote,
    input::Lot,
    ledger::{Account, AccountKind, Asset},
};

use crate::state::World;

/// A sentence for each way in which the ledger, the instances and what is open disagree.
pub(crate) fn faults(world: &World) -> Vec<String> {
    let mut faults = Vec::new();
    let mut in_escrow = backing(world);
    let mut instances = Map::<(&Account, &Id), Amount>::default();
    for (id, instance) in world.instances.iter() {
        match &instance.holder {
            Some(holder) if holder.kind == AccountKind::System => {}
            Some(holder) => {
                *instances.entry((holder, &instance.item)).or_default() += Amount::whole(1)
            }
            None => faults.push(format!("the instance {} has no owner", quote(id))),
        }
    }
    for ((holder, item), count) in instances {
        let held = world.ledger.balance(holder, &Asset::Item(item.clone()));
        if held < count {
            faults.push(format!(
                "{} has {count} instances of {}, and a balance of {held}",
                name(holder),
                quote(item)
            ));
        }
    }
    for (asset, balances) in world.ledger.assets() {
        let id = quote(asset.id());
        let sum: Amount = balances.values().copied().sum();
        if sum != Amount::ZERO {
            faults.push(format!("{id} sums to {sum}"));
        }
        for (account, held) in balances
            .iter()
            .filter(|(account, _)| account.kind == AccountKind::Escrow)
        {
            let needed = in_escrow
                .swap_remove(&(account.clone(), asset.clone()))
                .unwrap_or_default();
            if needed != *held {
                faults.push(format!(
                    "{} has {held} of {id}, and what is open comes to {needed}",
                    name(account)
                ));
            }
        }
    }
    for ((account, asset), needed) in in_escrow
        .into_iter()
        .filter(|(_, needed)| *needed != Amount::ZERO)
    {
        faults.push(format!(
            "{} has none of {}, and what is open comes to {needed}",
            name(&account),
            quote(asset.id())
        ));
    }
    faults
}

/// What each escrow account must hold for all that is open.
fn backing(world: &World) -> Map<(Account, Asset), Amount> {
    let mut needed = Map::<_, Amount>::default();
    for (_, open) in world.escrow.all_where(|_| true) {
        let bid = open.auction().zip(open.best_bid());
        let bid = bid.map(|(auction, best)| {
            (
                &best.bidder,
                Lot::coins(&auction.terms.currency, best.amount),
            )
        });
        for (owner, lot) in open
            .terms
            .lots()
            .into_iter()
            .map(|lot| (&open.owner, lot))
            .chain(bid)
        {
            if let Some(asset) = lot.asset() {
                *needed.entry((Account::escrow(owner), asset)).or_default() += lot.amount;
            }
        }
    }
    needed
}

fn name(account: &Account) -> String {
    format!("the {} account {}", account.kind, quote(&account.owner))
}
