//! The figures by which one history is set beside another.

use std::collections::BTreeMap;

use serde::Serialize;
use tollgate_events::{
    Amount, Id, Map, Timestamp,
    derived::{Derived, DerivedBody, Receipt, RefusalReason, TownFact},
    input::Event,
    ledger::{Account, AccountKind, CoinMove, OPENING},
};
use tollgate_projections::{AccountFlow, debtor, quarter_of};

use super::Simulation;

const MAX_LISTED: usize = 5;

/// The figures that add up event by event. Those of money mean what they do in SQL.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Tally {
    /// What players, companies and groups hold, in escrow too, by currency.
    pub supply: BTreeMap<Id, Amount>,
    /// What players still owe, by currency.
    pub debt: BTreeMap<Id, Amount>,
    /// By system account and currency, less clawbacks and refunds.
    pub faucets: BTreeMap<String, Amount>,
    pub sinks: BTreeMap<String, Amount>,
    /// `net` in the book's own currency, by profession.
    pub income: BTreeMap<Id, Amount>,
    pub bonuses: BTreeMap<Id, BonusTally>,
    /// As `supply`, by item.
    pub items: BTreeMap<Id, Amount>,
    /// On the market and at auction.
    pub trades: u64,
    /// What those came to, by currency.
    pub traded: BTreeMap<Id, Amount>,
    /// Requests that really went through, and here find too few coins or items.
    pub failed_purchases: u64,
    pub first_failed_purchases: Vec<Id>,
    pub levels: u64,
    pub ranks: u64,
    pub towns: BTreeMap<Id, TownFate>,
    /// By currency and quarter hour, for charts.
    #[serde(skip)]
    pub timeline: BTreeMap<(Id, Timestamp), Flow>,
}

/// How much less would have been due with that one bonus off, before any cap.
#[derive(Debug, Clone, Default, Serialize)]
pub struct BonusTally {
    pub actions: u64,
    /// Gross, by currency.
    pub coins: BTreeMap<Id, Amount>,
    /// Job XP.
    pub xp: Amount,
}

/// Sums over all accounts.
#[derive(Debug, Clone, Copy, Default)]
pub struct Flow {
    pub faucets: Amount,
    pub sinks: Amount,
    /// The change to it, which imports and debts also make.
    pub supply: Amount,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct TownFate {
    pub nights: u32,
    pub fallen: bool,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub label: String,
    /// The sum of every receipt's `net` in the book's own currency.
    pub paid: Amount,
    #[serde(flatten)]
    pub tally: Tally,
    /// Of wallets in the world's own currency: 0 when all are equal, and near 1 when one has everything.
    pub gini: f64,
    /// The same wallets in tenths, the poorest first, for charts.
    #[serde(skip)]
    pub deciles: [Amount; 10],
    pub winners: Vec<Shift>,
    pub losers: Vec<Shift>,
}

/// A wallet's difference from the real one.
#[derive(Debug, Clone, Serialize)]
pub struct Shift {
    pub player: Id,
    pub change: Amount,
}

impl Tally {
    /// `currency` is the book's own.
    pub(super) fn add(
        &mut self,
        input: &Event,
        events: &[Derived],
        happened: &[Derived],
        currency: Option<&Id>,
    ) {
        let went_through = !happened.is_empty()
            && happened
                .iter()
                .all(|event| !matches!(event.body, DerivedBody::RequestRefused(_)));
        for event in events {
            for entry in event.coin_moves() {
                self.add_move(event, &entry);
            }
            for entry in event.goods_moves() {
                let is_held = |account: &Account| i128::from(account.kind != AccountKind::System);
                let change =
                    (is_held(&entry.to) - is_held(&entry.from)) * i128::from(entry.count.0);
                *self.items.entry(entry.item).or_default() += Amount::whole(change);
            }
            match &event.body {
                DerivedBody::TradeMade(trade) => {
                    self.trades += 1;
                    *self.traded.entry(trade.currency.clone()).or_default() += trade.total();
                }
                DerivedBody::PayoutIssued(receipt) => self.add_receipt(receipt, currency),
                DerivedBody::RequestRefused(refusal)
                    if went_through
                        && matches!(
                            refusal.reason,
                            RefusalReason::InsufficientFunds | RefusalReason::InsufficientItems
                        ) =>
                {
                    self.failed_purchases += 1;
                    if self.first_failed_purchases.len() < MAX_LISTED {
                        self.first_failed_purchases.push(input.id.clone());
                    }
                }
                DerivedBody::LevelReached(_) => self.levels += 1,
                DerivedBody::RankReached(_) => self.ranks += 1,
                DerivedBody::Town(in_town) => {
                    let fate = self.towns.entry(in_town.town.clone()).or_default();
                    fate.nights += u32::from(matches!(in_town.fact, TownFact::NightTallied(_)));
                    fate.fallen |= matches!(in_town.fact, TownFact::Fell(_));
                }
                _ => {}
            }
        }
    }

    fn add_receipt(&mut self, receipt: &Receipt, own_currency: Option<&Id>) {
        if own_currency == Some(&receipt.currency) {
            *self.income.entry(receipt.profession.clone()).or_default() += receipt.net;
        }
        for (name, added) in receipt.added_by_bonuses() {
            let bonus = self.bonuses.entry(name.clone()).or_default();
            bonus.actions += 1;
            *bonus.coins.entry(receipt.currency.clone()).or_default() += added.coins;
            bonus.xp += added.xp;
        }
    }

    fn add_move(&mut self, event: &Derived, entry: &CoinMove) {
        let CoinMove {
            from,
            to,
            currency,
            amount,
            ..
        } = entry;
        let sums = self
            .timeline
            .entry((currency.clone(), quarter_of(event.at)))
            .or_default();
        for (account, change, flow) in [
            (from, -*amount, AccountFlow::leaving(&event.body, *amount)),
            (to, *amount, AccountFlow::entering(&event.body, *amount)),
        ] {
            if account.kind != AccountKind::System {
                *self.supply.entry(currency.clone()).or_default() += change;
                sums.supply += change;
            } else if debtor(account).is_some() {
                *self.debt.entry(currency.clone()).or_default() -= change;
            } else if account.owner != OPENING {
                sums.faucets += flow.faucet;
                sums.sinks += flow.sink;
                for (totals, amount) in [
                    (&mut self.faucets, flow.faucet),
                    (&mut self.sinks, flow.sink),
                ] {
                    if amount != Amount::ZERO {
                        let name = format!("{} ({currency})", account.owner);
                        *totals.entry(name).or_default() += amount;
                    }
                }
            }
        }
    }
}

impl BonusTally {
    /// What it added, by currency and then as `XP`. It leaves out what it does not change.
    pub fn amounts(&self) -> impl Iterator<Item = (&str, Amount)> {
        let coins = self
            .coins
            .iter()
            .map(|(currency, amount)| (currency.as_str(), *amount));
        let all = coins.chain([("XP", self.xp)]);
        all.filter(|(_, amount)| *amount != Amount::ZERO)
    }
}

impl Summary {
    pub(super) fn new(label: &str, run: &Simulation, actual: &Simulation) -> Self {
        let wallets = |run: &Simulation| {
            run.services
                .economy
                .wallets()
                .map(|(player, balance)| (player.clone(), balance))
                .collect::<Map<_, _>>()
        };
        let own = wallets(run);
        let real = wallets(actual);
        let tally = &run.tally;
        let shift = |(player, balance): (&Id, &Amount)| Shift {
            player: player.clone(),
            change: *balance - real.get(player).copied().unwrap_or_default(),
        };
        let mut shifts: Vec<_> = own.iter().map(shift).collect();
        shifts.sort_by_key(|shift| shift.change);
        Self {
            label: label.into(),
            paid: tally.income.values().copied().sum(),
            tally: tally.clone(),
            gini: gini(own.values().copied().collect()),
            deciles: deciles(own.into_values().collect()),
            winners: shifts
                .iter()
                .rev()
                .take_while(|shift| shift.change > Amount::ZERO)
                .take(MAX_LISTED)
                .cloned()
                .collect(),
            losers: shifts
                .iter()
                .take_while(|shift| shift.change < Amount::ZERO)
                .take(MAX_LISTED)
                .cloned()
                .collect(),
        }
    }
}

/// What each tenth holds. As with SQL's `ntile`, the first tenths take any wallets that are left over.
fn deciles(mut wallets: Vec<Amount>) -> [Amount; 10] {
    wallets.sort_unstable();
    let count = wallets.len();
    let mut wallets = wallets.into_iter();
    std::array::from_fn(|tenth| {
        wallets
            .by_ref()
            .take(count / 10 + usize::from(tenth < count % 10))
            .sum()
    })
}

/// 0 when all wallets are equal, and near 1 when one has everything.
fn gini(mut wallets: Vec<Amount>) -> f64 {
    wallets.sort_unstable();
    let count = wallets.len() as f64;
    let total = wallets.iter().copied().sum::<Amount>().millionths() as f64;
    let weighted: f64 = (1..)
        .zip(wallets)
        .map(|(rank, wallet)| (f64::from(2 * rank - 1) - count) * wallet.millionths() as f64)
        .sum();
    if total > 0.0 {
        (weighted / (count * total) * 10_000.0).round() / 10_000.0
    } else {
        0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gini_runs_from_equal_wallets_to_one_that_has_everything() {
        let of = |coins: [i128; 4]| gini(coins.map(Amount::whole).into());
        assert_eq!(
            [of([5; 4]), of([0; 4]), of([4, 1, 3, 2]), of([0, 9, 0, 0])],
            [0.0, 0.0, 0.25, 0.75]
        );
    }

    #[test]
    fn the_poorest_tenths_take_the_wallets_that_are_left_over() {
        let tenths = deciles((1..=12).rev().map(Amount::whole).collect());
        assert_eq!(tenths, [3, 7, 5, 6, 7, 8, 9, 10, 11, 12].map(Amount::whole));
    }
}
