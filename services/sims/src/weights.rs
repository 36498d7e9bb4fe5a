//! How often sims do an action, against the others of its profession.

use tollgate_events::Amount;
use tollgate_payout::rules::{CatalogueAction, Rules};

/// The weight of an action that states none, and pays no more than the catalogue's usual pay.
const ORDINARY_WEIGHT: i128 = 100;

/// The median pay of the actions that pay. It is the sims' measure of what is much or little.
pub(crate) fn usual_pay(rules: &Rules) -> Amount {
    let pays = rules.actions.values().map(|entry| rules.base(entry));
    let mut pays = Vec::from_iter(pays.filter(|pay| *pay > Amount::ZERO));
    pays.sort();
    let median = pays.get(pays.len().saturating_sub(1) / 2);
    median.copied().unwrap_or(Amount::whole(1))
}

/// Weighs the actions of one profession.
pub(crate) struct Weights<'a> {
    pub rules: &'a Rules,
    pub usual_pay: Amount,
    /// Whether any of them pays. What pays nothing is done only where nothing pays.
    pub is_paid: bool,
    /// The parts into which a weight of 1 is divided.
    pub parts: u32,
}

impl Weights<'_> {
    /// What pays twice the usual is done a quarter as often, so that rare finds stay a small part of an income.
    pub(crate) fn of(&self, entry: &CatalogueAction) -> u32 {
        let pay = self.rules.base(entry);
        if let Some(stated) = entry.weight {
            return stated.0.saturating_mul(self.parts);
        }
        if pay < Amount::ZERO || (pay == Amount::ZERO && self.is_paid) {
            return 0;
        }
        let usual = self.usual_pay;
        let thousandths = usual.millionths() * 1000 / pay.max(usual).millionths();
        let ordinary = ORDINARY_WEIGHT * i128::from(self.parts);
        (ordinary * thousandths * thousandths / 1_000_000).max(1) as u32
    }
}
