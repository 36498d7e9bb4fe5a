//! What a reversal, an undoing or a clawback takes from each player and gives to them, as a key's caps count it.

use tollgate_events::{
    Amount, Id,
    input::{Input, Record, Reversed},
    ledger::{Account, AccountKind, Asset, CLAWBACK, CoinMove},
};

#[derive(Clone, Copy)]
pub(super) enum Change {
    /// It may be set against what the key gives the same player that day.
    Taken,
    Given,
    /// A holder has paid it in the player's place, so it no longer counts as taken from them.
    Recovered,
}

/// Which of the changes to one result count.
pub(super) enum Counted {
    All,
    /// All but what is taken.
    Gifts,
    Nothing,
}

type Changes = Vec<(Account, Asset, Amount, Change)>;

/// Those that `record` reverses or restores.
pub(super) fn results_in(record: &Record) -> Vec<&Reversed> {
    match (&record.event.body, &record.undoes) {
        (Input::ReversalUndone(_), Some(undone)) => {
            undone.restorable().map(|part| &part.of).collect()
        }
        (_, Some(undone)) => undone.parts.iter().map(|part| &part.of).collect(),
        (Input::ReversalOrdered(order), None) => order.of.iter().collect(),
        _ => Vec::new(),
    }
}

/// In the order that they happen. `own` is the world's currency.
pub(super) fn changes_in(
    record: &Record,
    own: &Id,
    counted: impl Fn(&Reversed) -> Counted,
) -> Changes {
    let mut changes = Changes::new();
    if let Input::ClawbackOrdered(clawback) = &record.event.body
        && clawback.lot.item.is_none()
    {
        let asset = Asset::Currency(clawback.lot.currency.as_ref().unwrap_or(own).clone());
        let amount = clawback.lot.amount;
        changes.push((clawback.from.source(), asset.clone(), amount, Change::Taken));
        changes.push((
            Account::player(&clawback.to),
            asset,
            amount,
            Change::Recovered,
        ));
    }
    let is_restored = matches!(record.event.body, Input::ReversalUndone(_));
    let results = results_in(record);
    // The goods of a sale or a craft come back against what they had fetched.
    let is_exchange = results.iter().any(|of| {
        let coins = of.moves.iter().map(|entry| (&entry.from, &entry.to));
        let mut sides = coins.chain(of.goods.iter().map(|entry| (&entry.from, &entry.to)));
        sides.any(|(from, to)| is_system(from) && !is_system(to))
    });
    for of in results {
        let mut its = Changes::new();
        add_coins(&mut its, of, is_restored);
        for entry in &of.goods {
            let change = match (is_system(&entry.from), is_system(&entry.to), is_restored) {
                (true, false, false) => Change::Taken,
                (true, false, true) => Change::Given,
                (false, true, false) if !is_exchange => Change::Given,
                _ => continue,
            };
            let item = Asset::Item(entry.item.clone());
            its.push((
                Account::player(&of.player),
                item,
                entry.count.into(),
                change,
            ));
        }
        match counted(of) {
            Counted::All => {}
            Counted::Gifts => its.retain(|(.., change)| !matches!(change, Change::Taken)),
            Counted::Nothing => its.clear(),
        }
        changes.append(&mut its);
    }
    changes
}

fn add_coins(changes: &mut Changes, of: &Reversed, is_restored: bool) {
    let player = Account::player(&of.player);
    for entry in &of.moves {
        let mut add = |account: &Account, change| {
            let currency = Asset::Currency(entry.currency.clone());
            changes.push((account.clone(), currency, entry.amount, change));
        };
        let is_refund = of.refunds().any(|refund| refund == entry);
        let is_held = !is_system(&entry.to);
        let holder = match entry.from.kind {
            AccountKind::Group => &entry.from,
            _ => &player,
        };
        match (is_clawback(entry), is_restored) {
            (true, false) => {
                add(holder, Change::Given);
                add(&entry.to, Change::Taken);
            }
            (true, true) => {
                add(holder, Change::Taken);
                add(&entry.to, Change::Recovered);
            }
            (false, false) if is_refund => add(&player, Change::Given),
            (false, true) if is_held => add(&player, Change::Given),
            _ if is_held || is_refund => add(&player, Change::Taken),
            _ => {}
        }
    }
}

pub(super) fn is_clawback(entry: &CoinMove) -> bool {
    entry.to.kind == AccountKind::Player && entry.reason.as_str() == CLAWBACK
}

fn is_system(account: &Account) -> bool {
    account.kind == AccountKind::System
}
