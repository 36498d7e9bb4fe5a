//! Faucets, sinks and what the gate stopped, summed by the quarter hour. Payouts are summed in `income`.

use tokio_postgres::Transaction;
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{Derived, DerivedBody, Skip, SkipReason},
    input::{Event, Input},
    ledger::{Account, AccountKind},
};

use super::{execute_by_column, income::quarter_of, system_time};
use crate::numeric::Numeric;

#[derive(Default)]
pub(super) struct Flows {
    /// What this batch's joins have said so far, by world and player.
    sims: Map<(Id, Id), bool>,
    /// What left and what entered, by system account and currency.
    accounts: Map<(Origin, Account, Id), (Amount, Amount)>,
    /// By reason, action and rule book.
    gated: Map<(Origin, &'static str, Id, u32), i64>,
}

/// A sum counts as a sim's if the player was one at the time, so that it is the same however batches fall.
#[derive(PartialEq, Eq, Hash)]
struct Origin {
    world: Id,
    quarter: Timestamp,
    player: Option<Id>,
    /// `None` leaves it to the player's row as it stood before this batch.
    sim: Option<bool>,
}

impl Flows {
    pub(super) fn add_input(
        &mut self,
        Event {
            world,
            player,
            body,
            ..
        }: &Event,
    ) {
        if let (Input::PlayerJoined(joined), Some(player)) = (body, player)
            && let Some(sim) = joined.sim
        {
            self.sims.insert((world.clone(), player.clone()), sim);
        }
    }

    pub(super) fn add(&mut self, derived: &Derived) {
        match &derived.body {
            DerivedBody::PayoutIssued(_) => {}
            DerivedBody::PayoutSkipped(Skip {
                reason:
                    reason @ (SkipReason::Afk | SkipReason::PlacedBlock | SkipReason::AlreadyExplored),
                action,
                rules_version,
                ..
            }) => {
                let origin = self.origin(derived, derived.player.clone());
                *self
                    .gated
                    .entry((origin, reason.as_str(), action.clone(), *rules_version))
                    .or_default() += 1;
            }
            _ => {
                for entry in derived.moves() {
                    self.add_side(
                        derived,
                        &entry.from,
                        &entry.to,
                        &entry.currency,
                        (entry.amount, Amount::ZERO),
                    );
                    self.add_side(
                        derived,
                        &entry.to,
                        &entry.from,
                        &entry.currency,
                        (Amount::ZERO, entry.amount),
                    );
                }
            }
        }
    }

    fn add_side(
        &mut self,
        derived: &Derived,
        own: &Account,
        other: &Account,
        currency: &Id,
        (out, into): (Amount, Amount),
    ) {
        if own.kind == AccountKind::System {
            let player = other
                .owner
                .parse()
                .ok()
                .filter(|_| other.kind == AccountKind::Player);
            let key = (self.origin(derived, player), own.clone(), currency.clone());
            let (faucet, sink) = self.accounts.entry(key).or_default();
            *faucet = *faucet + out;
            *sink = *sink + into;
        }
    }

    fn origin(&self, Derived { world, at, .. }: &Derived, player: Option<Id>) -> Origin {
        let sim = player
            .clone()
            .and_then(|player| self.sims.get(&(world.clone(), player)).copied());
        Origin {
            world: world.clone(),
            quarter: quarter_of(*at),
            player,
            sim,
        }
    }

    /// After the batch's rule books, and before its players.
    pub(super) async fn write(
        self,
        transaction: &Transaction<'_>,
    ) -> Result<(), tokio_postgres::Error> {
        execute_by_column!(
            transaction,
            "sql/upsert_flows.sql",
            self.accounts,
            |((origin, account, currency), (faucet, sink))| [
                origin.world.as_str(),
                system_time(origin.quarter),
                origin.player.as_deref(),
                origin.sim,
                account.owner.as_str(),
                currency.as_str(),
                Numeric(*faucet),
                Numeric(*sink),
            ]
        );
        execute_by_column!(transaction, "sql/upsert_gated.sql", self.gated, |(
            (origin, reason, action, version),
            count,
        )| [
            origin.world.as_str(),
            system_time(origin.quarter),
            origin.player.as_deref(),
            origin.sim,
            *reason,
            action.as_str(),
            i64::from(*version),
            *count,
        ]);
        Ok(())
    }
}
