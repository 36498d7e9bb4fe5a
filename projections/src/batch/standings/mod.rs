//! The rows that change: balances, players, jobs, skills and holdings.
//!
//! Each is written once a batch, however often it moved.

mod change;
mod write;

use tollgate_collections::{
    VecMap,
    prefetch::{self, fetch},
};
use tollgate_control::names::Names;
use tollgate_events::{
    Amount, Id, Map, Set, Timestamp,
    derived::{Derived, DerivedBody},
    input::{Event, Input, Record},
    ledger::{Account, AccountKind, CoinMove},
};

use self::change::PlayerChange;
use super::{
    fold::ENTRY_BYTES,
    holder::{Holder, Money, Part},
};
use crate::{database::Transaction, error::Error};

/// With a wallet, a job and a few skills.
const PLAYER_BYTES: usize = size_of::<((Id, Id), PlayerChange)>() + 400;

#[derive(Default)]
pub(super) struct Standings {
    /// The change in the balance of each account that is no wallet, by world, account and currency.
    accounts: Map<(Id, Account, Id), Amount>,
    /// By world and player.
    players: Map<(Id, Id), PlayerChange>,
    /// The index of the last player looked up. An input's events are mostly for the player who sent it.
    latest: usize,
    /// The indexes of players who have joined or been imported, and whose names are still to be looked up.
    joined: Set<usize>,
    erased: Vec<(Id, Id)>,
}

impl Standings {
    pub(super) fn prefetch(&self, inputs: &[Record]) {
        let asked = inputs.iter().filter_map(|Record { event, .. }| {
            Some((&self.players, (&event.world, event.player.as_ref()?)))
        });
        for ((_, player), change) in prefetch::entries(asked) {
            fetch(player.as_str());
            change.money.prefetch();
            change.jobs.prefetch();
            change.skills.prefetch();
        }
    }

    pub(super) fn add_input(
        &mut self,
        Event {
            world,
            player,
            at,
            body,
            ..
        }: &Event,
    ) {
        if let Input::PlayerErased(erasure) = body {
            let key = (world.clone(), erasure.player.clone());
            self.players
                .get_mut(&key)
                .into_iter()
                .for_each(|change| change.name = None);
            self.erased.push(key);
        }
        let Some(player) = player else { return };
        let change = self.player(world, player);
        change.first_seen = change.first_seen.or(Some(*at));
        change.last_seen = change.last_seen.max(Some(*at));
        change.arrived_at = Some(*at);
        match body {
            Input::PlayerImported(_) => change.is_imported = true,
            Input::PlayerJoined(joined) => change.sim = joined.sim.or(change.sim),
            _ => return,
        }
        self.joined.insert(self.latest);
    }

    pub(super) fn add_effort(
        &mut self,
        position: i64,
        Event { world, player, .. }: &Event,
        effort: &DerivedBody,
    ) {
        player
            .iter()
            .for_each(|player| self.player(world, player).add(position, effort));
    }

    pub(super) fn add_derived(
        &mut self,
        position: i64,
        input: &Event,
        derived: &Derived,
        moves: &[CoinMove],
    ) {
        let world = &derived.world;
        for CoinMove {
            from,
            to,
            currency,
            amount,
            ..
        } in moves
        {
            for (account, change) in [(from, -*amount), (to, *amount)] {
                let holder = Holder::of(account, derived.player.as_ref());
                if let Some(Holder { player, part }) = &holder {
                    let money = self.player(world, player).money.or_default(currency);
                    money.add(*part, change);
                }
                if holder.is_none_or(|holder| holder.part != Part::Wallet) {
                    let key = (world.clone(), account.clone(), currency.clone());
                    *self.accounts.entry(key).or_default() += change;
                }
            }
        }
        if let DerivedBody::TransactionApplied(applied) = &derived.body {
            let of_coins = applied.moves.iter().map(|entry| (&entry.from, &entry.to));
            let of_goods = applied.goods.iter().map(|entry| (&entry.from, &entry.to));
            for (from, to) in of_coins.chain(of_goods) {
                if from.kind == AccountKind::System
                    && let Some(player) = to.as_player()
                {
                    self.player(world, &player).is_granted_to = true;
                }
            }
        }
        // A night's energy and health are read from its own row, so that a night does not rewrite every player's.
        let is_night = matches!(
            derived.body,
            DerivedBody::PlayerSlept(_) | DerivedBody::PlayerPassedOut(_)
        );
        if let Some(player) = derived.player.as_ref().filter(|_| !is_night) {
            let change = self.player(world, player);
            if matches!(&derived.body, DerivedBody::ItemRevoked(item) if item.effect.is_timed()) {
                change.revoked_at = change.revoked_at.max(Some(derived.at));
                change.arrived_at = change.arrived_at.max(Some(derived.at));
            }
            if matches!(&derived.body, DerivedBody::RunMade(run) if run.gauges.run_steps.is_some())
            {
                change.ran_at = Some(derived.at);
            }
            change.work.add(&input.body, derived);
            change.add(position, &derived.body);
        }
    }

    /// What this batch has so far changed about a player's money, by currency.
    pub(super) fn gained(&mut self, world: &Id, player: &Id) -> &VecMap<Id, Money> {
        &self.player(world, player).money
    }

    /// The time of the player's first input in this batch, so far.
    pub(super) fn first_seen(&self, world: &Id, player: &Id) -> Option<Timestamp> {
        let change = self.players.get(&(world.clone(), player.clone()))?;
        change.first_seen
    }

    /// Looks up the names of those who joined since the last call. The log holds the joins, but no names.
    pub(super) async fn look_up_names(&mut self, names: &Names) -> Result<(), Error> {
        let joined = std::mem::take(&mut self.joined);
        let players = joined
            .iter()
            .filter_map(|place| self.players.get_index(*place));
        let found = names
            .get(&Vec::from_iter(
                players.map(|((world, player), _)| (world, player)),
            ))
            .await?;
        joined
            .into_iter()
            .zip(found)
            .for_each(|(place, name)| self.players[place].name = name);
        Ok(())
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.players.len() * PLAYER_BYTES + self.accounts.len() * ENTRY_BYTES
    }

    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        // Erasures go first. A name in this batch was looked up after the erasure, so it is from a later join.
        write::erase_names(transaction, self.erased).await?;
        write::players(transaction, &self.players).await?;
        write::accounts(transaction, self.accounts).await
    }

    fn player(&mut self, world: &Id, player: &Id) -> &mut PlayerChange {
        if self
            .players
            .get_index(self.latest)
            .is_none_or(|(latest, _)| (&latest.0, &latest.1) != (world, player))
        {
            let entry = self.players.entry((world.clone(), player.clone()));
            self.latest = entry.index();
            entry.or_default();
        }
        &mut self.players[self.latest]
    }
}
