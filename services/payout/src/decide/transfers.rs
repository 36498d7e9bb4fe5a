//! `coins.transferred`, and the limits that a book may set on it.

use tollgate_events::{
    Amount, Id, Multiplier,
    derived::{Refusal, refuse},
    input::Transfer,
    ledger::Account,
};

use super::{Decision, Turn, coins, known_player};
use crate::rules::Transfers;

/// The reason of the move to the other player.
pub(crate) const TRANSFER: Id = Id::literal("transfer");

pub(super) fn send(
    turn: &Turn,
    Transfer {
        to,
        amount,
        currency,
    }: &Transfer,
) -> Decision {
    let currency = coins::spendable(turn, currency.as_ref())?;
    if to == turn.id {
        return Err(refuse::self_transfer());
    }
    let book = &turn.rules.payout;
    if let Some(wallet) = &book.shared_wallet {
        return Err(refuse::wallet_is_shared(wallet));
    }
    known_player(turn.world, to)?;
    let limits = book.transfers.as_ref();
    limits.map_or(Ok(()), |limits| check(turn, limits, *amount, currency))?;
    let rate = limits.and_then(|limits| limits.fee);
    let fee = rate.map_or(Amount::ZERO, |rate| Multiplier::from(rate).apply(*amount));
    let wallet = coins::wallet_with(turn, *amount + fee, currency)?;
    let sink = Account::system_for("fee", &TRANSFER);
    let moves = [
        coins::moved(
            wallet.clone(),
            Account::player(to),
            currency,
            *amount,
            &TRANSFER,
        ),
        coins::moved(wallet, sink, currency, fee, &Id::literal("transfer_fee")),
    ];
    Ok(moves.into_iter().flatten().collect())
}

fn check(turn: &Turn, limits: &Transfers, amount: Amount, currency: &Id) -> Result<(), Refusal> {
    if let Some(ready_at) = limits
        .min_age_s
        .and_then(|age_s| turn.member().turns(age_s))
    {
        return Err(Refusal {
            ready_at: Some(ready_at),
            ..refuse::account_too_new(ready_at)
        });
    }
    let Some(limit) = limits.daily_limit.get(currency) else {
        return Ok(());
    };
    let sent = turn.player.holdings.sent.get(currency);
    let sent = sent.map_or(Amount::ZERO, |sent| sent.on(turn.world.day_of(turn.now)));
    if sent + amount > limit.amount() {
        return Err(refuse::over_transfer_limit(limit.amount(), currency, sent));
    }
    Ok(())
}
