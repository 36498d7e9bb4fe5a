//! `coins.transferred`, and the limits that a book may set on coins that pass from a player to anyone else.

use tollgate_events::{
    Amount, Id, Map, Multiplier,
    derived::{Refusal, refuse},
    input::{Event, Transfer},
    ledger::{Account, AccountKind, Asset, CoinMove},
};

use super::{Decision, Turn, bans, coins, known_player, lots};
use crate::{rules::Rules, state::World};

/// The reason of the move to the other player.
pub(crate) const TRANSFER: Id = Id::literal("transfer");
const TRANSFER_FEE: Id = Id::literal("transfer_fee");

pub(super) fn send(
    turn: &Turn,
    Transfer {
        to,
        amount,
        currency,
    }: &Transfer,
) -> Decision {
    let currency = coins::spendable(turn.world, currency.as_ref())?;
    if to == turn.id {
        return Err(refuse::self_transfer());
    }
    if let Some(wallet) = &turn.rules.payout.shared_wallet {
        return Err(refuse::wallet_is_shared(wallet));
    }
    known_player(turn.world, to)?;
    bans::check_may_receive(turn.world, &Account::player(to))?;
    lots::check_tradable(turn.rules, &Asset::Currency(currency.clone()))?;
    let fee = fee_within_limits(turn, *amount, currency)?;
    let wallet = coins::wallet_with(turn, *amount + fee, currency)?;
    let moves = [
        coins::moved(
            wallet.clone(),
            Account::player(to),
            currency,
            *amount,
            &TRANSFER,
        ),
        coins::moved(wallet, fee_sink(), currency, fee, &TRANSFER_FEE),
    ];
    Ok(moves.into_iter().flatten().collect())
}

/// The player who sends it, if it counts as a transfer.
pub(crate) fn sender_of(entry: &CoinMove) -> Option<Id> {
    entry
        .from
        .as_player()
        .filter(|_| entry.to.kind != AccountKind::System)
}

/// Holds a deal's transfers to the same limits, so that it is no way around them. Gives the moves of their fees.
pub(super) fn fees_on(
    world: &World,
    event: &Event,
    moves: &[CoinMove],
) -> Result<Vec<CoinMove>, Refusal> {
    let mut sent = Map::<(Id, &Id), Amount>::default();
    for entry in moves
        .iter()
        .filter(|_| world.rules.payout.transfers.is_some())
    {
        if let Some(player) = sender_of(entry) {
            *sent.entry((player, &entry.currency)).or_default() += entry.amount;
        }
    }
    let mut fees = Vec::new();
    for ((player, currency), amount) in sent {
        let fee = fee_within_limits(&Turn::new(world, event, &player), amount, currency)?;
        fees.extend((fee > Amount::ZERO).then(|| CoinMove {
            from: Account::player(&player),
            to: fee_sink(),
            currency: currency.clone(),
            amount: fee,
            reason: TRANSFER_FEE,
        }));
    }
    Ok(fees)
}

pub(super) fn are_limited(rules: &Rules, currency: &Id) -> bool {
    rules.payout.transfers.as_ref().is_some_and(|limits| {
        limits.fee.is_some()
            || limits.min_age_s.is_some()
            || limits.daily_limit.contains_key(currency)
    })
}

pub(super) fn check_age(turn: &Turn) -> Result<(), Refusal> {
    let min_age_s = turn
        .rules
        .payout
        .transfers
        .as_ref()
        .and_then(|limits| limits.min_age_s);
    match min_age_s.and_then(|age_s| turn.member().turns(age_s)) {
        Some(ready_at) => Err(Refusal {
            ready_at: Some(ready_at),
            ..refuse::account_too_new(ready_at)
        }),
        None => Ok(()),
    }
}

fn fee_within_limits(turn: &Turn, amount: Amount, currency: &Id) -> Result<Amount, Refusal> {
    let Some(limits) = &turn.rules.payout.transfers else {
        return Ok(Amount::ZERO);
    };
    check_age(turn)?;
    if let Some(limit) = limits.daily_limit.get(currency) {
        let sent = turn.player.holdings.sent.get(currency);
        let sent = sent.map_or(Amount::ZERO, |sent| sent.on(turn.world.day_of(turn.now)));
        if sent + amount > limit.amount() {
            return Err(refuse::over_transfer_limit(limit.amount(), currency, sent));
        }
    }
    Ok(limits
        .fee
        .map_or(Amount::ZERO, |rate| Multiplier::from(rate).apply(amount)))
}

fn fee_sink() -> Account {
    Account::system_for("fee", &TRANSFER)
}
