//! A banned player earns nothing and is given nothing, and their wallet is as if frozen.

use tollgate_decider::decision::Decision;
use tollgate_events::{
    derived::{BanChanged, DerivedBody, Refusal, refuse},
    ledger::Account,
};

use super::Turn;
use crate::state::World;

pub(super) fn set(turn: &Turn, banned: bool) -> Decision {
    let changed = DerivedBody::BanChanged(BanChanged { banned });
    Ok(Vec::from_iter(
        (turn.player.banned != banned).then_some(changed),
    ))
}

/// The giver would lose it, and the taker could not use it.
pub(super) fn check_may_receive(world: &World, taker: &Account) -> Result<(), Refusal> {
    match taker.as_player().filter(|id| world.player(id).banned) {
        Some(id) => Err(refuse::player_banned(id)),
        None => Ok(()),
    }
}
