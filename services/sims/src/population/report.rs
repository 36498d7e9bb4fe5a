//! What a population has earned and spent, for balancing a rule book.

use std::collections::BTreeMap;

use serde::Serialize;
use tollgate_events::{
    Amount, Id, Map,
    derived::{Derived, DerivedBody, Effect, TownFact},
    ledger::{AccountKind, Move},
};

use crate::{DAY_S, HOUR_S, Seconds, seconds};

const WEEK_S: Seconds = 7 * DAY_S;

#[derive(Debug, Default, Clone, Serialize)]
pub struct Report {
    /// By profession for workers and farmers, and else by kind of sim.
    pub lines: Map<Id, Line>,
    /// From the world's creation. The last may be cut short.
    pub weeks: Vec<Week>,
    /// By system account.
    pub faucets: BTreeMap<String, Amount>,
    pub sinks: BTreeMap<String, Amount>,
    /// How many results there were of each type.
    pub results: BTreeMap<&'static str, u64>,
    /// How many requests were refused for each reason.
    pub refusals: BTreeMap<String, u64>,
    #[serde(skip)]
    start: Seconds,
}

#[derive(Debug, Default, Clone, Serialize)]
pub struct Line {
    /// Workers count under their first profession, and their time under the one that they work in.
    pub sims: u64,
    /// The time that these sims spent at work, added together.
    pub seconds: u64,
    pub paid_actions: u64,
    pub skipped_actions: u64,
    /// Net, whether to the wallet or to an employer.
    pub coins: Amount,
    pub xp: Amount,
}

#[derive(Debug, Default, Clone, Serialize)]
pub struct Week {
    /// The time that workers spent in the professions that earn coins, and their net pay for it.
    pub seconds: u64,
    pub coins: Amount,
    pub faucets: Amount,
    pub sinks: Amount,
    /// The part of `sinks` that is `coins.spent`, whose prices are the sims' own and not the book's.
    pub spent: Amount,
    /// Since the world's creation.
    pub slots_bought: u64,
    pub trades: u64,
    /// What changed hands in them. Only the market's fee is a sink.
    pub traded: Amount,
    /// At the week's end.
    pub towns_standing: u64,
    pub towns_fallen: u64,
    /// The sieges in which an enemy got in.
    pub breaches: u64,
    pub deaths: u64,
}

/// The line that a sim's time and pay count for.
#[derive(Clone, Copy)]
pub(super) struct Counted<'a> {
    pub line: &'a Id,
    /// Whether they count for the week's income too.
    pub is_income: bool,
}

/// `total` for each hour of `seconds`, rounded down to a whole.
fn hourly(total: Amount, seconds: u64) -> i128 {
    total.millionths() * i128::from(HOUR_S)
        / i128::from(seconds.max(1))
        / Amount::whole(1).millionths()
}

impl Line {
    /// `total` for each hour played, rounded down to a whole.
    pub fn hourly(&self, total: Amount) -> i128 {
        hourly(total, self.seconds)
    }
}

impl Week {
    pub fn coins_an_hour(&self) -> i128 {
        hourly(self.coins, self.seconds)
    }

    /// `amount` as a percentage of the week's faucets.
    pub fn percent(&self, amount: Amount) -> i128 {
        amount.millionths() * 100 / self.faucets.millionths().max(1)
    }
}

impl Report {
    pub(super) fn new(start: Seconds) -> Self {
        Self {
            start,
            ..Self::default()
        }
    }

    pub(super) fn line(&mut self, name: &Id) -> &mut Line {
        self.lines.entry(name.clone()).or_default()
    }

    /// A week has its last second, so that a run of whole weeks does not begin another.
    fn week(&mut self, at: Seconds) -> &mut Week {
        let place = ((at - self.start - 1).max(0) / WEEK_S) as usize;
        while self.weeks.len() <= place {
            let last = self.weeks.last().cloned().unwrap_or_default();
            self.weeks.push(Week {
                slots_bought: last.slots_bought,
                towns_standing: last.towns_standing,
                ..Week::default()
            });
        }
        &mut self.weeks[place]
    }

    pub(super) fn add_time(&mut self, counted: Counted, at: Seconds, seconds: u64) {
        self.line(counted.line).seconds += seconds;
        if counted.is_income {
            self.week(at).seconds += seconds;
        }
    }

    pub(super) fn observe(&mut self, result: &Derived, counted: Option<Counted>) {
        *self.results.entry(result.body.type_name()).or_default() += 1;
        let at = seconds(result.at);
        match (&result.body, counted) {
            (DerivedBody::PayoutIssued(receipt), Some(counted)) => {
                let line = self.line(counted.line);
                line.paid_actions += 1;
                line.coins += receipt.net;
                line.xp += receipt.xp;
                if counted.is_income {
                    self.week(at).coins += receipt.net;
                }
            }
            (DerivedBody::PayoutSkipped(_), Some(counted)) => {
                self.line(counted.line).skipped_actions += 1;
            }
            (DerivedBody::RequestRefused(refusal), _) => {
                *self.refusals.entry(refusal.reason.to_string()).or_default() += 1;
            }
            (DerivedBody::ItemPurchased(purchase), _) if purchase.effect == Effect::Slot => {
                self.week(at).slots_bought += 1;
            }
            (DerivedBody::TradeMade(trade), _) => {
                let week = self.week(at);
                week.trades += 1;
                week.traded += trade.total();
            }
            (DerivedBody::Town(news), _) => self.week(at).observe(&news.fact),
            _ => {}
        }
    }

    /// For a move of the book's own currency.
    pub(super) fn observe_coins(&mut self, at: Seconds, moved: &Move) {
        if moved.from.kind == AccountKind::System {
            *self
                .faucets
                .entry(moved.from.owner.to_string())
                .or_default() += moved.amount;
            self.week(at).faucets += moved.amount;
        }
        if moved.to.kind == AccountKind::System {
            *self.sinks.entry(moved.to.owner.to_string()).or_default() += moved.amount;
            let week = self.week(at);
            week.sinks += moved.amount;
            if moved.to.owner.starts_with("spend:") {
                week.spent += moved.amount;
            }
        }
    }
}

impl Week {
    fn observe(&mut self, fact: &TownFact) {
        match fact {
            TownFact::Established(_) => self.towns_standing += 1,
            TownFact::Fell(_) => {
                self.towns_standing = self.towns_standing.saturating_sub(1);
                self.towns_fallen += 1;
            }
            TownFact::SiegeResolved(siege) => self.breaches += u64::from(siege.breached > 0),
            TownFact::Died(_) => self.deaths += 1,
            _ => {}
        }
    }
}
