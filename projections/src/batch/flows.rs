//! Faucets, sinks and the actions that were stopped as farming, summed by the quarter hour.

use smol_str::SmolStr;
use tollgate_events::{
    Amount, Count, Id, Map, Timestamp,
    derived::{Derived, DerivedBody, SkipReason},
    ledger::{Account, AccountKind, CoinMove},
};

use super::{
    flow::{AccountFlow, debtor},
    fold::ENTRY_BYTES,
    holder::Holder,
    sims::{Origin, Sims},
};
use crate::{
    database::Transaction,
    error::Error,
    rows::{execute, row},
};

/// The one account that all debts are summed in.
const DEBT: SmolStr = SmolStr::new_inline("debt");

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
        clawed_back: Amount,
        refunded: Amount,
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
        /// The sum of their counts.
        units: i64,
    }
}

#[derive(Default)]
pub(super) struct Flows {
    /// By system account and currency.
    accounts: Map<(Origin, SmolStr, Id), AccountFlow>,
    /// Actions and units, by reason, entry of the catalogue and rule book.
    gated: Map<(Origin, &'static str, Id, u32), (i64, i64)>,
}

impl Flows {
    pub(super) fn add(&mut self, sims: &Sims, derived: &Derived, moves: &[CoinMove]) {
        if let DerivedBody::PayoutSkipped(skip) = &derived.body
            && matches!(
                skip.reason,
                SkipReason::Afk
                    | SkipReason::PlacedBlock
                    | SkipReason::ReusedBlock
                    | SkipReason::AlreadyExplored
                    | SkipReason::BlockCooldown
            )
        {
            let origin = sims.origin(derived, derived.player.as_ref());
            let key = (
                origin,
                skip.reason.as_str(),
                skip.entry.as_ref().unwrap_or(&skip.action).clone(),
                skip.rules_version,
            );
            let (actions, units) = self.gated.entry(key).or_default();
            *actions += 1;
            *units += i64::from(Count::or_one(skip.count));
        }
        for entry in moves {
            if entry.from.kind == AccountKind::System {
                *self.flow(sims, derived, &entry.from, &entry.to, &entry.currency) +=
                    AccountFlow::leaving(&derived.body, entry.amount);
            }
            if entry.to.kind == AccountKind::System {
                *self.flow(sims, derived, &entry.to, &entry.from, &entry.currency) +=
                    AccountFlow::entering(&derived.body, entry.amount);
            }
        }
    }

    fn flow(
        &mut self,
        sims: &Sims,
        derived: &Derived,
        system: &Account,
        other: &Account,
        currency: &Id,
    ) -> &mut AccountFlow {
        let origin = match &derived.body {
            // A receipt says whether it is a sim's, so the payouts of all players share a few sums.
            DerivedBody::PayoutIssued(receipt) => Origin {
                sim: Some(receipt.evidence.sim),
                ..sims.origin(derived, None)
            },
            _ => {
                let own = derived.player.as_ref();
                let holder = Holder::of(system, own).or_else(|| Holder::of(other, own));
                // A group's money counts as people's, whoever moved it.
                let own = own.filter(|_| other.kind != AccountKind::Group);
                sims.origin(
                    derived,
                    holder.as_ref().map(|holder| &*holder.player).or(own),
                )
            }
        };
        let account = debtor(system).map_or_else(|| system.owner.clone(), |_| DEBT);
        self.accounts
            .entry((origin, account, currency.clone()))
            .or_default()
    }

    pub(super) fn held_bytes(&self) -> usize {
        (self.accounts.len() + self.gated.len()) * ENTRY_BYTES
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
                clawed_back: flow.clawed_back,
                refunded: flow.refunded,
            },
        ));
        execute(transaction, include_str!("sql/upsert_flows.sql"), &flows).await?;
        let gated = Vec::from_iter(self.gated.into_iter().map(
            |((origin, reason, action, version), (actions, units))| GatedRow {
                world: origin.world,
                quarter: origin.quarter,
                player: origin.player,
                sim: origin.sim,
                reason,
                action,
                version: version.into(),
                actions,
                units,
            },
        ));
        execute(transaction, include_str!("sql/upsert_gated.sql"), &gated).await
    }
}
