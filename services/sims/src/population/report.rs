//! What a population has earned and spent, for balancing a rule book.

use std::collections::BTreeMap;

use serde::Serialize;
use tollgate_events::{
    Amount, Id, Map,
    derived::{Derived, DerivedBody},
    ledger::AccountKind,
};

use crate::HOUR_S;

#[derive(Debug, Default, Clone, Serialize)]
pub struct Report {
    /// By profession for workers and farmers, and else by kind of sim.
    pub lines: Map<Id, Line>,
    /// By system account.
    pub faucets: BTreeMap<String, Amount>,
    pub sinks: BTreeMap<String, Amount>,
    /// How many results there were of each type.
    pub results: BTreeMap<&'static str, u64>,
}

#[derive(Debug, Default, Clone, Serialize)]
pub struct Line {
    pub sims: u64,
    /// The time that these sims spent in sessions, added together.
    pub seconds: u64,
    pub paid_actions: u64,
    pub skipped_actions: u64,
    /// Net, whether to the wallet or to an employer.
    pub coins: Amount,
    pub xp: Amount,
}

impl Line {
    /// `total` for each hour played, rounded down to a whole.
    pub fn hourly(&self, total: Amount) -> i128 {
        total.millionths() * i128::from(HOUR_S)
            / i128::from(self.seconds.max(1))
            / Amount::whole(1).millionths()
    }
}

impl Report {
    pub(super) fn line(&mut self, name: &Id) -> &mut Line {
        self.lines.entry(name.clone()).or_default()
    }

    pub(super) fn observe(&mut self, result: &Derived, line: Option<&Id>, currency: &Id) {
        *self.results.entry(result.body.type_name()).or_default() += 1;
        match (&result.body, line.map(|line| self.line(line))) {
            (DerivedBody::PayoutIssued(receipt), Some(line)) => {
                line.paid_actions += 1;
                line.coins += receipt.net;
                line.xp += receipt.xp;
            }
            (DerivedBody::PayoutSkipped(_), Some(line)) => line.skipped_actions += 1,
            _ => {}
        }
        for entry in result
            .coin_moves()
            .filter(|entry| entry.currency == *currency)
        {
            for (account, totals) in [
                (&entry.from, &mut self.faucets),
                (&entry.to, &mut self.sinks),
            ] {
                if account.kind == AccountKind::System {
                    *totals.entry(account.owner.to_string()).or_default() += entry.amount;
                }
            }
        }
    }
}
