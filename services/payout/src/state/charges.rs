//! Recurring charges, such as rent.

use serde::{Deserialize, Serialize};
use tollgate_collections::{or_new, shared_default};
use tollgate_decider::decision::Impossible;
use tollgate_events::{Amount, Id, Map, derived::ChargeOpened, diagnose::quote, ledger::Account};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Charges {
    all: Map<Id, Charge>,
    /// Oldest first.
    by_payer: Map<Account, Vec<Id>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Charge {
    pub terms: ChargeOpened,
    /// `None` once it has been stopped.
    pub next_day: Option<u32>,
    pub arrears: Amount,
}

shared_default!(Charges);

impl Charges {
    pub(crate) fn get(&self, id: &Id) -> Option<&Charge> {
        self.all.get(id)
    }

    pub(crate) fn count(&self) -> usize {
        self.all.len()
    }

    /// Each payer's are together, and oldest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Charge> {
        self.by_payer.values().flatten().map(|id| &self.all[id])
    }

    pub(crate) fn paid_by(&self, payer: &Account) -> impl Iterator<Item = &Charge> + use<'_> {
        let ids = self.by_payer.get(payer).into_iter().flatten();
        ids.map(|id| &self.all[id])
    }

    pub(crate) fn open(&mut self, terms: &ChargeOpened) {
        or_new(&mut self.by_payer, &terms.from).push(terms.charge.clone());
        let charge = Charge {
            terms: terms.clone(),
            next_day: Some(terms.first_day.0),
            arrears: Amount::ZERO,
        };
        self.all.insert(terms.charge.clone(), charge);
    }

    /// It is forgotten once it has been stopped and has no arrears.
    pub(crate) fn change(
        &mut self,
        id: &Id,
        change: impl FnOnce(&mut Charge),
    ) -> Result<(), Impossible> {
        let unknown = || Impossible(format!("the charge {} is not running", quote(id)));
        let charge = self.all.get_mut(id).ok_or_else(unknown)?;
        change(charge);
        if charge.next_day.is_none() && charge.arrears == Amount::ZERO {
            let payer = &charge.terms.from;
            self.by_payer[payer].retain(|other| other != id);
            if self.by_payer[payer].is_empty() {
                self.by_payer.swap_remove(payer);
            }
            self.all.swap_remove(id);
        }
        Ok(())
    }
}
