//! Faucets, sinks and the actions that were stopped as farming, summed by the quarter hour.

use smol_str::SmolStr;
use tokio_postgres::{Error, Transaction};
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{Derived, DerivedBody, SkipReason},
    input::{Event, Input},
    ledger::{Account, AccountKind, CoinMove},
};

use super::quarter::quarter_of;
use crate::rows::{execute, row};

row! {
    struct FlowRow {
        world: Id,
        quarter: Timestamp,
        player: Option<Id>,
        sim: Option<bool>,
        account: SmolStr,
        currency: Id,
        faucet: Amount,
        sink: Amount,
    }
}

row! {
    struct GatedRow {
        world: Id,
        quarter: Timestamp,
        player: Option<Id>,
        sim: Option<bool>,
        reason: &'static str,
        action: Id,
        version: i64,
        actions: i64,
    }
}

#[derive(Default)]
pub(super) struct Flows {
    /// Who is a sim, by world and player, as far as this batch's joins have said.
    sims: Map<(Id, Id), bool>,
    /// By system account and currency.
    accounts: Map<(Origin, SmolStr, Id), Flow>,
    /// By reason, action and rule book.
    gated: Map<(Origin, &'static str, Id, u32), i64>,
}

/// What left a system account, and what entered it.
#[derive(Default)]
struct Flow {
    faucet: Amount,
    sink: Amount,
}

/// A sum counts as a sim's if the player was one at the time, so that it does not depend on where batches end.
#[derive(PartialEq, Eq, Hash)]
struct Origin {
    world: Id,
    quarter: Timestamp,
    player: Option<Id>,
    /// `None` leaves it to the player's row as it stood before this batch.
    sim: Option<bool>,
}

impl Flows {
    pub(super) fn add_input(&mut self, event: &Event) {
        if let (Input::PlayerJoined(joined), Some(player)) = (&event.body, &event.player)
            && let Some(sim) = joined.sim
        {
            self.sims.insert((event.world.clone(), player.clone()), sim);
        }
    }

    pub(super) fn add(&mut self, derived: &Derived, moves: &[CoinMove]) {
        if let DerivedBody::PayoutSkipped(skip) = &derived.body
            && matches!(
                skip.reason,
                SkipReason::Afk | SkipReason::PlacedBlock | SkipReason::AlreadyExplored
            )
        {
            let origin = self.origin(derived, derived.player.clone());
            let key = (
                origin,
                skip.reason.as_str(),
                skip.action.clone(),
                skip.rules_version,
            );
            *self.gated.entry(key).or_default() += 1;
        }
        for entry in moves {
            if entry.from.kind == AccountKind::System {
                self.flow(derived, &entry.from, &entry.to, &entry.currency)
                    .faucet += entry.amount;
            }
            if entry.to.kind == AccountKind::System {
                self.flow(derived, &entry.to, &entry.from, &entry.currency)
                    .sink += entry.amount;
            }
        }
    }

    fn flow(
        &mut self,
        derived: &Derived,
        system: &Account,
        other: &Account,
        currency: &Id,
    ) -> &mut Flow {
        let origin = match &derived.body {
            // A receipt says whether it is a sim's, so the payouts of all players share a few sums.
            DerivedBody::PayoutIssued(receipt) => Origin {
                sim: Some(receipt.evidence.sim),
                ..self.origin(derived, None)
            },
            _ if other.kind == AccountKind::Player => {
                self.origin(derived, other.owner.parse().ok())
            }
            _ => self.origin(derived, None),
        };
        self.accounts
            .entry((origin, system.owner.clone(), currency.clone()))
            .or_default()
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

    /// Call it after the batch's rule books are written, and before its players are.
    pub(super) async fn write(self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let flows = Vec::from_iter(self.accounts.into_iter().map(
            |((origin, account, currency), flow)| FlowRow {
                world: origin.world,
                quarter: origin.quarter,
                player: origin.player,
                sim: origin.sim,
                account,
                currency,
                faucet: flow.faucet,
                sink: flow.sink,
            },
        ));
        execute(transaction, include_str!("sql/upsert_flows.sql"), &flows).await?;
        let gated = Vec::from_iter(self.gated.into_iter().map(
            |((origin, reason, action, version), actions)| GatedRow {
                world: origin.world,
                quarter: origin.quarter,
                player: origin.player,
                sim: origin.sim,
                reason,
                action,
                version: version.into(),
                actions,
            },
        ));
        execute(transaction, include_str!("sql/upsert_gated.sql"), &gated).await
    }
}
