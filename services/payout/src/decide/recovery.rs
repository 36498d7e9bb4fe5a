//! The coins of one reversal. Each move sees the balances that the ones before it leave.

use tollgate_decider::decision::Addressed;
use tollgate_events::{
    Amount, Id, Set,
    derived::{Closure, DerivedBody, Refusal, refuse},
    input::{Lot, Part},
    ledger::{Account, AccountKind, Asset, CoinMove, GoodsMove, Postings, REVERSAL},
};

use super::{
    charges, deal::Deal, deliveries, groups, known_player, pooling, recovery_of_goods,
    reversals::recovered,
};
use crate::state::escrow::{List, Open};

/// Undoes all that `part` moved or put in escrow. `cause` is the id of its input.
pub(super) fn undo(deal: &mut Deal, player: &Id, part: &Part, cause: &Id) -> Result<(), Refusal> {
    if let Some(id) = &part.opened {
        withdraw(deal, player, id);
    }
    if part.is_deal {
        undo_deal(deal, player, &part.of.moves)?;
    } else {
        for entry in &part.of.moves {
            take_back(deal, player, entry)?;
        }
    }
    let mut goods = part.of.goods.iter().rev();
    let is_gift = !part.gives_back();
    goods.try_for_each(|entry| recovery_of_goods::take_back(deal, player, entry, is_gift, cause))
}

/// Sends each of `postings` back to the account that it came from.
pub(super) fn undo_postings(
    deal: &mut Deal,
    player: &Id,
    postings: Postings,
    cause: &Id,
) -> Result<(), Refusal> {
    undo_deal(deal, player, &postings.moves)?;
    let mut goods = postings.goods.iter().rev();
    goods.try_for_each(|entry| recovery_of_goods::take_back(deal, player, entry, false, cause))
}

/// Newest first, so that a seller has their fee back before they repay the price.
fn undo_deal(deal: &mut Deal, player: &Id, moves: &[CoinMove]) -> Result<(), Refusal> {
    moves.iter().rev().try_for_each(|entry| {
        let giver = entry.from.as_player();
        take_back(deal, giver.as_ref().unwrap_or(player), entry)
    })
}

/// Refuses a reversal that could only close something which is over.
pub(super) fn check_not_over(deal: &Deal, parts: &[Part]) -> Result<(), Refusal> {
    let world = deal.world;
    let [
        Part {
            opened: Some(id),
            of,
            ..
        },
    ] = parts
    else {
        return Ok(());
    };
    if world.escrow.get(id).is_some()
        || world.charges.get(id).is_some()
        || led_by(deal, &of.player, id).is_some()
    {
        return Ok(());
    }
    let how = world.escrow.how_closed(id);
    Err(refuse::already_closed(
        id,
        how.map_or("ended", Closure::as_str),
    ))
}

/// The events, and then the repayments, the pooling and the deliveries that follow any income.
pub(super) fn finish(mut deal: Deal) -> Addressed {
    repay_debts(&mut deal);
    for (player, body) in pooling::of(deal.world, &deal.events) {
        player.iter().for_each(|id| deal.push(id, body.clone()));
    }
    repay_debts(&mut deal);
    let touched = deal.touched();
    let world = deal.world;
    deliveries::settle(&mut deal, &world.rules, touched);
    deal.events
}

/// As [`finish`], for what recovers as a reversal does and is none. Its moves get `reason`.
pub(super) fn finish_as(deal: Deal, reason: &'static str) -> Addressed {
    let mut events = finish(deal);
    for (_, body) in &mut events {
        if let DerivedBody::CoinsRecovered(CoinMove { reason: own, .. })
        | DerivedBody::GoodsRecovered(GoodsMove { reason: own, .. }) = body
            && own.as_str() == REVERSAL
        {
            *own = Id::literal(reason);
        }
    }
    events
}

/// Ends the order, hold, offer, auction, bid or charge with this id, if it is still open.
fn withdraw(deal: &mut Deal, player: &Id, id: &Id) {
    let world = deal.world;
    if let Some(open) = world.escrow.get(id) {
        deal.close(id, open, Closure::Reversed);
    } else if let Some(auction) = led_by(deal, player, id) {
        deal.close_bid(auction, Closure::Reversed);
    } else if let Some(charge) = world.charges.get(id) {
        charges::stop(deal, charge, true);
    }
}

/// The auction in which `bid` is the best.
fn led_by<'a>(deal: &Deal<'a>, player: &Id, bid: &Id) -> Option<&'a Open> {
    let mut led = deal
        .world
        .escrow
        .of(player, List::Bids)
        .map(|(_, open)| open);
    led.find(|open| open.best_bid().is_some_and(|best| best.bid == *bid))
}

/// Undoes one of `player`'s moves.
fn take_back(deal: &mut Deal, player: &Id, entry: &CoinMove) -> Result<(), Refusal> {
    let CoinMove { from, currency, .. } = entry;
    // A refund goes where the player spends from now, which need not be where they paid from.
    let wallet = deal.world.wallet_of(player);
    let mut left = entry.amount;
    let mut target = from;
    if from.kind == AccountKind::Player {
        target = &wallet;
    } else if from.kind == AccountKind::Group {
        groups::known(deal.world, &from.owner)?;
    } else if from.debtor().is_some() {
        // An imported debt. What has been repaid of it since is refunded.
        let owed = left.min(-deal.balance(from, currency));
        recover(deal, player, (&entry.to, from), currency, owed, REVERSAL);
        left -= owed;
        target = &wallet;
    }
    for (source, held) in sources(deal, player, entry)? {
        // A transfer between two players whose wallets have since become one.
        if source == *target {
            return Ok(());
        }
        let amount = held.min(left);
        recover(deal, player, (&source, target), currency, amount, REVERSAL);
        left -= amount;
    }
    assert_eq!(left, Amount::ZERO, "what is gone becomes a debt");
    Ok(())
}

/// Where the coins of `entry` are now, and the most that each gives: wages still owed, wallets, and then a debt.
///
/// What the holder, or anyone who shares their wallet, has put in escrow is first freed, as far as it is needed.
fn sources(
    deal: &mut Deal,
    player: &Id,
    entry: &CoinMove,
) -> Result<Vec<(Account, Amount)>, Refusal> {
    let CoinMove { to, currency, .. } = entry;
    let world = deal.world;
    let mut sources = Vec::new();
    let mut needed = entry.amount;
    let holder = match to.kind {
        AccountKind::Player => known_player(world, &to.owner)?,
        AccountKind::Company => {
            let company = world.companies.get(to.owner.as_str());
            let wages = (player.clone(), currency.clone());
            let owed = company.and_then(|company| company.owed.get(&wages));
            needed -= owed.copied().unwrap_or_default();
            sources.extend(owed.map(|owed| (to.clone(), *owed)));
            player
        }
        // A group has nobody whose debt it could be.
        AccountKind::Group if deal.balance(to, currency) < needed => {
            let asset = Asset::Currency(currency.clone());
            return Err(deal.too_little(to, &asset, needed, deal.balance(to, currency)));
        }
        _ => return Ok(vec![(to.clone(), entry.amount)]),
    };
    let shared = world.rules.payout.shared_wallet.as_ref();
    let owners = [holder]
        .into_iter()
        .chain(shared.filter(|id| *id != holder));
    let mut wallets = Set::from_iter(owners.map(Account::player));
    let asset = Asset::Currency(currency.clone());
    let sharers = world.ledger.balances(&asset).filter(|_| shared.is_some());
    let sharers = sharers
        .into_iter()
        .flatten()
        .filter(|(account, held)| account.kind == AccountKind::Escrow && **held > Amount::ZERO);
    let mut sharers = sharers.filter_map(|(account, _)| known_player(world, &account.owner).ok());
    let is_wanted = |lot: &Lot| lot.currency.as_ref() == Some(currency);
    let mut held: Amount = wallets
        .iter()
        .map(|wallet| deal.balance(wallet, currency))
        .sum();
    let mut next = Some(holder);
    while let Some(owner) = next {
        let wallet = Account::player(owner);
        let before = deal.balance(&wallet, currency);
        let with_freed = |deal: &Deal| held + deal.balance(&wallet, currency) - before;
        deal.free(owner, is_wanted, |deal| with_freed(deal) >= needed);
        held = with_freed(deal);
        wallets.insert(wallet);
        next = (held < needed).then(|| sharers.next()).flatten();
    }
    sources.extend(
        wallets
            .iter()
            .map(|wallet| (wallet.clone(), deal.balance(wallet, currency))),
    );
    sources.push((Account::debt_of(shared.unwrap_or(holder)), entry.amount));
    Ok(sources)
}

fn repay_debts(deal: &mut Deal) {
    for (owner, asset) in deal.touched() {
        if let Asset::Currency(currency) = asset {
            let wallet = Account::player(&owner);
            let debt = Account::debt_of(&owner);
            let amount = deal
                .balance(&wallet, &currency)
                .min(-deal.balance(&debt, &currency));
            recover(
                deal,
                &owner,
                (&wallet, &debt),
                &currency,
                amount,
                "repayment",
            );
        }
    }
}

fn recover(
    deal: &mut Deal,
    player: &Id,
    (from, to): (&Account, &Account),
    currency: &Id,
    amount: Amount,
    reason: &'static str,
) {
    if let Some(body) = recovered(from.clone(), to.clone(), currency, amount, reason) {
        deal.push(player, body);
    }
}
