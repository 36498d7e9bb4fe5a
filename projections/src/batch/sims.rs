//! Who is a sim, and the money that passes between sims and people.
//!
//! A sum counts as a sim's if the player was one at the time, so that it does not depend on where batches end.
//! A group's money counts as people's, whoever its members are.

use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::Derived,
    input::Event,
    ledger::{Account, AccountKind, CoinMove},
};

use super::{
    fold::ENTRY_BYTES,
    holder::{Holder, Money},
    quarter::quarter_of,
};
use crate::{
    database::Transaction,
    error::Error,
    rows::{execute, row},
};

row! {
    struct GiftRow {
        world: Id,
        quarter: Timestamp,
        giver: Option<Id>,
        giver_sim: Option<bool>,
        taker: Option<Id>,
        taker_sim: Option<bool>,
        currency: Id,
        amount: Amount,
    }
}

row! {
    /// A join that may make a sim of a person, or a person of a sim.
    #[derive(Clone)]
    struct ConversionRow {
        /// The same for all the rows of one join.
        number: i64,
        world: Id,
        quarter: Timestamp,
        player: Id,
        was_sim: Option<bool>,
        to_sim: bool,
        /// `None` stands for all that the player had before this batch. The other rows have what came since.
        currency: Option<Id>,
        worth: Amount,
        debt: Amount,
    }
}

#[derive(Default)]
pub(super) struct Sims {
    /// By world and player, as far as this batch's joins have said.
    known: Map<(Id, Id), bool>,
    /// Moves between two players or groups, by giver, taker and currency. Only SQL knows which of them matter.
    gifts: Map<(Origin, Origin, Id), Amount>,
    conversions: Vec<ConversionRow>,
}

/// Whose sum something counts in.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Origin {
    pub world: Id,
    pub quarter: Timestamp,
    pub player: Option<Id>,
    /// `None` leaves it to the player's row as it stood before this batch.
    pub sim: Option<bool>,
}

impl Sims {
    /// `gained` is what this batch has so far changed about the player's money, by currency.
    pub(super) fn add_join<'a>(
        &mut self,
        join: &Event,
        player: &Id,
        to_sim: bool,
        gained: impl Iterator<Item = (&'a Id, &'a Money)>,
    ) {
        let was_sim = self
            .known
            .insert((join.world.clone(), player.clone()), to_sim);
        if was_sim == Some(to_sim) {
            return;
        }
        let stored = ConversionRow {
            number: self.conversions.len() as i64,
            world: join.world.clone(),
            quarter: quarter_of(join.at),
            player: player.clone(),
            was_sim,
            to_sim,
            currency: None,
            worth: Amount::ZERO,
            debt: Amount::ZERO,
        };
        self.conversions
            .extend(gained.map(|(currency, money)| ConversionRow {
                currency: Some(currency.clone()),
                worth: money.balance + money.owed + money.escrow - money.debt,
                debt: money.debt,
                ..stored.clone()
            }));
        self.conversions.push(stored);
    }

    pub(super) fn add_moves(&mut self, derived: &Derived, moves: &[CoinMove]) {
        // The outer `None` is a faucet or a sink, and the inner one a group.
        let holder = |account: &Account| match account.kind {
            AccountKind::Group => Some(None),
            _ => Holder::of(account, derived.player.as_ref()).map(|holder| Some(holder.player)),
        };
        for entry in moves {
            if let Some(giver) = holder(&entry.from)
                && let Some(taker) = holder(&entry.to)
                && giver != taker
            {
                let key = (
                    self.origin(derived, giver.as_deref()),
                    self.origin(derived, taker.as_deref()),
                    entry.currency.clone(),
                );
                *self.gifts.entry(key).or_default() += entry.amount;
            }
        }
    }

    pub(super) fn origin(
        &self,
        Derived { world, at, .. }: &Derived,
        player: Option<&Id>,
    ) -> Origin {
        let sim = player.and_then(|player| self.known.get(&(world.clone(), player.clone())));
        Origin {
            world: world.clone(),
            quarter: quarter_of(*at),
            player: player.cloned(),
            sim: sim.copied(),
        }
    }

    pub(super) fn held_bytes(&self) -> usize {
        (self.known.len() + self.gifts.len() + self.conversions.len()) * ENTRY_BYTES
    }

    /// Call it before the batch's players and balances are written.
    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let gifts = Vec::from_iter(self.gifts.into_iter().map(
            |((giver, taker, currency), amount)| GiftRow {
                world: giver.world,
                quarter: giver.quarter,
                giver: giver.player,
                giver_sim: giver.sim,
                taker: taker.player,
                taker_sim: taker.sim,
                currency,
                amount,
            },
        ));
        execute(transaction, include_str!("sql/upsert_gifts.sql"), &gifts).await?;
        let convert = include_str!("sql/upsert_conversions.sql");
        execute(transaction, convert, &self.conversions).await
    }
}
