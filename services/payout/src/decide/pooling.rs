//! A wallet that all players share. Income reaches whoever earned it, and moves on to that wallet at once.

use tollgate_decider::decision::{Addressed, Impossible};
use tollgate_events::{
    Amount, Id, Map,
    derived::DerivedBody,
    input::{Input, Record},
    ledger::{Account, CoinMove},
};

use super::{coins, deal::Deal, reversals::recovered, superseded};
use crate::state::World;

/// A move for whatever `decided` leaves in each player's own wallet.
pub(super) fn of(world: &World, decided: &Addressed) -> Addressed {
    let Some(shared) = &world.rules.payout.shared_wallet else {
        return Vec::new();
    };
    let mut left = Map::<(Id, Id), Amount>::default();
    for entry in decided
        .iter()
        .flat_map(|(player, body)| body.coin_moves(player.as_ref()))
    {
        for (account, change) in [(&entry.from, -entry.amount), (&entry.to, entry.amount)] {
            if let Some(player) = account.as_player().filter(|player| player != shared) {
                *left.entry((player, entry.currency.clone())).or_default() += change;
            }
        }
    }
    let pooled = |((player, currency), amount): ((Id, Id), Amount)| {
        let from = Account::player(&player);
        let to = Account::player(shared);
        let reason = Id::literal("shared");
        (
            Some(player),
            DerivedBody::CoinsMoved(CoinMove {
                from,
                to,
                currency,
                amount,
                reason,
            }),
        )
    };
    left.into_iter()
        .filter(|(_, amount)| *amount > Amount::ZERO)
        .map(pooled)
        .collect()
}

/// Pools the coins and debts that are outside the shared wallet, after an input that may have left some there.
///
/// `decided` may have brought coins back out of escrow, and pooled some.
pub(super) fn gather(
    world: &World,
    record: &Record,
    decided: &Addressed,
) -> Result<Addressed, Impossible> {
    let shared_now = || world.rules.payout.shared_wallet.clone();
    let (shared, unfrozen) = match &record.event.body {
        Input::RulesPublished(_) => {
            let rules = world.rules.published(record)?;
            (rules.payout.shared_wallet.clone(), None)
        }
        Input::EditionBegan(_) => (shared_now(), None),
        Input::PlayerUnfrozen(_) | Input::PlayerUnbanned(_) => {
            (shared_now(), record.event.player.as_ref())
        }
        _ => return Ok(Vec::new()),
    };
    let Some(shared) = shared.filter(|_| !superseded::leaves_own_wallets(world, record)) else {
        return Ok(Vec::new());
    };
    let deal = &Deal::after(world, &record.event, decided.clone());
    Ok(match unfrozen {
        Some(id) => {
            let player = world.player(id);
            let is_still_held = match record.event.body {
                Input::PlayerUnfrozen(_) => player.banned,
                _ => player.frozen,
            };
            pool(deal, &shared, [id].into_iter().filter(|_| !is_still_held))
        }
        None => {
            // Nothing leaves a frozen wallet, so it waits until it is unfrozen.
            let free = world.players.iter().filter(|(_, player)| !player.is_held());
            pool(deal, &shared, free.map(|(id, _)| id))
        }
    })
}

fn pool<'a>(deal: &Deal<'a>, shared: &Id, players: impl Iterator<Item = &'a Id>) -> Addressed {
    let world = deal.world;
    let reason = Id::literal("shared");
    let wallet = Account::player(shared);
    let debt = Account::debt_of(shared);
    let mut addressed = Vec::new();
    let mut coins = Map::<&Id, Amount>::default();
    let mut debts = Map::<&Id, Amount>::default();
    for player in players.filter(|player| *player != shared) {
        let own = Account::player(player);
        for (currency, _) in world.currencies_of(&own) {
            let held = deal.balance(&own, currency);
            *coins.entry(currency).or_default() += held;
            let moved = coins::moved(own.clone(), wallet.clone(), currency, held, &reason);
            addressed.extend(moved.map(|body| (Some(player.clone()), body)));
        }
        if !world.debtors.contains(player) {
            continue;
        }
        let own = Account::debt_of(player);
        for (currency, _) in world.currencies_of(&own) {
            let balance = deal.balance(&own, currency);
            coins.entry(currency).or_default();
            *debts.entry(currency).or_default() -= balance;
            let moved = recovered(debt.clone(), own.clone(), currency, -balance, "shared");
            addressed.extend(moved.map(|body| (Some(player.clone()), body)));
        }
    }
    for (currency, pooled) in coins {
        let held = deal.balance(&wallet, currency) + pooled;
        let owed = debts.get(currency).copied().unwrap_or_default() - deal.balance(&debt, currency);
        let repaid = repayment(shared, currency, held.min(owed));
        addressed.extend(repaid.map(|body| (Some(shared.clone()), body)));
    }
    addressed
}

/// For a wallet that has come to hold coins and a debt at once.
pub(super) fn repayment(debtor: &Id, currency: &Id, amount: Amount) -> Option<DerivedBody> {
    let wallet = Account::player(debtor);
    recovered(
        wallet,
        Account::debt_of(debtor),
        currency,
        amount,
        "repayment",
    )
}
