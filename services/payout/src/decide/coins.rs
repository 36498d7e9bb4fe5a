//! Grants and spends, and the one check on a wallet that every charge goes through.

use tollgate_events::{
    Amount, Id,
    derived::{DerivedBody, FreezeChanged, Refusal, refuse},
    input::Coins,
    ledger::{Account, CoinMove},
};

use super::{Decision, Turn, look_up};
use crate::state::World;

pub(super) fn grant(
    turn: &Turn,
    Coins {
        amount,
        reason,
        currency,
    }: &Coins,
) -> Decision {
    let currency = turn.rules.currency_or_own(currency.as_ref());
    known_currency(turn.world, currency)?;
    Ok(Vec::from_iter(credit(
        turn,
        Account::system_for("grant", reason),
        currency,
        *amount,
        reason,
    )))
}

pub(super) fn spend(
    turn: &Turn,
    Coins {
        amount,
        reason,
        currency,
    }: &Coins,
) -> Decision {
    let currency = spendable(turn.world, currency.as_ref())?;
    charge(
        turn,
        Account::system_for("spend", reason),
        currency,
        *amount,
        reason,
    )
    .map(Vec::from_iter)
}

pub(super) fn freeze(turn: &Turn, frozen: bool) -> Vec<DerivedBody> {
    Vec::from_iter(
        (turn.player.frozen != frozen)
            .then_some(DerivedBody::FreezeChanged(FreezeChanged { frozen })),
    )
}

/// Pays into the player's wallet. Nothing moves for an amount of zero.
pub(super) fn credit(
    turn: &Turn,
    from: Account,
    currency: &Id,
    amount: Amount,
    reason: &Id,
) -> Option<DerivedBody> {
    moved(from, Account::player(turn.id), currency, amount, reason)
}

/// Pays out of the player's wallet, if it holds enough.
pub(super) fn charge(
    turn: &Turn,
    to: Account,
    currency: &Id,
    amount: Amount,
    reason: &Id,
) -> Result<Option<DerivedBody>, Refusal> {
    let wallet = wallet_with(turn, amount, currency)?;
    Ok(moved(wallet, to, currency, amount, reason))
}

/// The wallet that the player spends from, if `amount` can leave it.
pub(super) fn wallet_with(turn: &Turn, amount: Amount, currency: &Id) -> Result<Account, Refusal> {
    let wallet = turn.world.wallet_of(turn.id);
    if turn.world.is_frozen(turn.id) {
        return Err(refuse::wallet_frozen());
    }
    let balance = turn.world.balance(&wallet, currency);
    if balance < amount {
        return Err(refuse::insufficient_funds(amount, currency, balance));
    }
    Ok(wallet)
}

pub(super) fn moved(
    from: Account,
    to: Account,
    currency: &Id,
    amount: Amount,
    reason: &Id,
) -> Option<DerivedBody> {
    let entry = CoinMove {
        from,
        to,
        currency: currency.clone(),
        amount,
        reason: reason.clone(),
    };
    (amount > Amount::ZERO).then_some(DerivedBody::CoinsMoved(entry))
}

/// A currency that the book has dropped can still be spent, so that nobody loses money by it.
pub(super) fn spendable<'a>(world: &'a World, currency: Option<&'a Id>) -> Result<&'a Id, Refusal> {
    let currency = world.rules.currency_or_own(currency);
    if world.balances_in(currency).is_none() {
        known_currency(world, currency)?;
    }
    Ok(currency)
}

fn known_currency(world: &World, currency: &Id) -> Result<(), Refusal> {
    look_up(&world.rules.currencies, currency, refuse::unknown_currency).map(drop)
}
