//! The sections `support` and `alerts`. No rule reads them: admission reads the first, and the view `alerts` the second.

use serde::{Deserialize, Serialize};
use tollgate_decider::{
    check::{each, known},
    sections,
};
use tollgate_events::{
    Count, Factor, Id, Map, Quantity,
    diagnose::{self, Checked, Fault, between, quote, require, suggest},
    is_default,
};
use tollgate_payout::rules as payout;

pub(super) const DEFAULT_BOOK: &str = include_str!("oversight.toml");

/// The view `alerts` looks no further back.
const MAX_HISTORY_DAYS: u32 = 14;
/// Of each table of limits, and of `pause`.
const MAX_ENTRIES: usize = 200;

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
pub(super) struct Oversight {
    /// What staff may do alone.
    #[serde(default, skip_serializing_if = "is_default")]
    support: Support,
    /// When a day's faucets, a key's grants or a player's income raise an alert.
    #[serde(default, skip_serializing_if = "is_default")]
    alerts: Alerts,
}

type ByCurrency = Map<Id, Quantity>;

sections! {
    #[derive(Default, PartialEq)]
    #[serde(default)]
    struct Support {
        /// By currency or item: an order for more than this waits for a second key.
        #[serde(skip_serializing_if = "Map::is_empty")]
        approve_above: Map<Id, Quantity>,
    }

    // A number that is left out stays out, so that a book of edition 1 is stored as it was. The view supplies it.
    #[derive(Default, PartialEq)]
    #[serde(default)]
    struct Alerts {
        /// How many times its usual day a faucet or a key must pay out. With 0, only limits count. If left out, 5.
        #[serde(skip_serializing_if = "Option::is_none")]
        factor: Option<Factor>,
        /// The same for what a player receives. If left out, 10.
        #[serde(skip_serializing_if = "Option::is_none")]
        player_factor: Option<Factor>,
        /// On how many earlier days a currency must have been paid out, before anything is usual. If left out, 2.
        #[serde(skip_serializing_if = "Option::is_none")]
        history_days: Option<Count>,
        /// A day of less than this is never far above its history. If left out, 1000.
        #[serde(skip_serializing_if = "Option::is_none")]
        min_amount: Option<Quantity>,
        /// In place of `min_amount`, by currency.
        #[serde(skip_serializing_if = "Map::is_empty")]
        min_amount_in: ByCurrency,
        /// A day above one of these raises an alert, whatever the history. Nothing is refused.
        #[serde(skip_serializing_if = "is_default")]
        daily_limits: DailyLimits,
        /// The keys whose grants are paused when they raise an alert. `*` is every key.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pause: Vec<Id>,
    }

    #[derive(Default, PartialEq)]
    #[serde(default)]
    struct DailyLimits {
        /// For all faucets together, by currency.
        #[serde(skip_serializing_if = "Map::is_empty")]
        total: ByCurrency,
        /// By system account, such as `labour` or `grant:quest`, and then by currency. `*` is each other faucet.
        #[serde(skip_serializing_if = "Map::is_empty")]
        faucets: Map<Id, ByCurrency>,
        /// By the key's name, and then by currency. `*` is each other key.
        #[serde(skip_serializing_if = "Map::is_empty")]
        keys: Map<Id, ByCurrency>,
        /// For each player, by currency.
        #[serde(skip_serializing_if = "Map::is_empty")]
        player: ByCurrency,
    }
}

impl Oversight {
    pub(super) fn read(book: &str) -> Result<Self, Fault> {
        diagnose::parse(book)
    }

    /// Reads a book that is not stored yet, and checks these sections against its currencies and items.
    pub(super) fn admit(book: &str, payout: &payout::Rules) -> Result<Self, Fault> {
        let read = Self::read(book)?;
        let support = read.support.check(payout);
        support.map_err(|fault| fault.under("support"))?;
        let alerts = read.alerts.check(payout);
        alerts.map_err(|fault| fault.under("alerts"))?;
        Ok(read)
    }
}

impl Support {
    fn check(&self, payout: &payout::Rules) -> Checked {
        let is_known =
            |id: &Id| payout.currencies.contains_key(id) || payout.items.contains_key(id);
        let Some(unknown) = self.approve_above.keys().find(|id| !is_known(id)) else {
            return Ok(());
        };
        let assets = payout.currencies.keys().chain(payout.items.keys());
        let hint = suggest(unknown, assets.map(Id::as_str));
        let message = format!("the book has no currency or item {}{hint}", quote(unknown));
        Err(Fault::value(&["approve_above", unknown], message))
    }
}

impl Alerts {
    fn check(&self, payout: &payout::Rules) -> Checked {
        for (key, factor) in [
            ("factor", self.factor),
            ("player_factor", self.player_factor),
        ] {
            require(
                factor.is_none_or(|factor| factor == Factor::ZERO || factor > Factor::ONE),
                &[key],
                "must be above 1, or else 0 to go by the daily limits alone",
            )?;
        }
        if let Some(days) = self.history_days {
            between(days, 1, MAX_HISTORY_DAYS, &["history_days"])?;
        }
        few_enough(self.pause.len(), "pause")?;
        currencies(&self.min_amount_in, payout).map_err(|fault| fault.under("min_amount_in"))?;
        let limits = self.daily_limits.check(payout);
        limits.map_err(|fault| fault.under("daily_limits"))
    }
}

impl DailyLimits {
    fn check(&self, payout: &payout::Rules) -> Checked {
        for (key, limits) in [("total", &self.total), ("player", &self.player)] {
            currencies(limits, payout).map_err(|fault| fault.under(key))?;
        }
        for (key, table) in [("faucets", &self.faucets), ("keys", &self.keys)] {
            few_enough(table.len(), key)?;
            each(key, table, |limits| currencies(limits, payout))?;
        }
        Ok(())
    }
}

fn currencies(amounts: &ByCurrency, payout: &payout::Rules) -> Checked {
    let mut ids = amounts.keys();
    ids.try_for_each(|id| known(&payout.currencies, id, "currency", &[id]))
}

fn few_enough(entries: usize, key: &str) -> Checked {
    let message = format!("has over {MAX_ENTRIES} entries, the limit");
    require(entries <= MAX_ENTRIES, &[key], message)
}
