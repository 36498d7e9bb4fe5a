//! A world's companies, and what they owe. Nothing here looks at more than it changes or gives.

use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};

use serde::{Deserialize, Serialize};
use tollgate_events::{Amount, Id, Map};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Companies {
    open: Map<Id, Company>,
    /// Those that owe wages, by their numbers.
    owing: BTreeMap<u64, Id>,
    founded: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Company {
    pub profession: Id,
    /// By employee and currency.
    pub owed: BTreeMap<(Id, Id), Amount>,
    /// By their places among the world's players.
    pub employees: BTreeSet<usize>,
    /// How many were founded before it.
    number: u64,
}

impl Companies {
    pub(crate) fn get(&self, id: &str) -> Option<&Company> {
        self.open.get(id)
    }

    /// Those that owe wages, in the order that they were founded.
    pub(crate) fn owing(&self) -> impl Iterator<Item = (&Id, &Company)> {
        self.owing.values().map(|id| (id, &self.open[id]))
    }

    pub(crate) fn found(&mut self, id: &Id, profession: &Id) {
        let company = Company {
            profession: profession.clone(),
            owed: BTreeMap::new(),
            employees: BTreeSet::new(),
            number: self.founded,
        };
        self.founded += 1;
        self.open.insert(id.clone(), company);
    }

    pub(crate) fn close(&mut self, id: &Id) {
        if let Some(company) = self.open.swap_remove(id) {
            self.owing.remove(&company.number);
        }
    }

    pub(crate) fn hire(&mut self, id: &Id, employee: usize) {
        if let Some(company) = self.open.get_mut(id) {
            company.employees.insert(employee);
        }
    }

    pub(crate) fn dismiss(&mut self, id: &Id, employee: usize) {
        if let Some(company) = self.open.get_mut(id) {
            company.employees.remove(&employee);
        }
    }

    /// Changes what a company owes an employee in a currency. `None` if it cannot owe that.
    pub(crate) fn owe(&mut self, id: &Id, wages: (Id, Id), change: Amount) -> Option<()> {
        let company = self.open.get_mut(id)?;
        let owed_nothing = company.owed.is_empty();
        let mut owed = match company.owed.entry(wages) {
            Entry::Occupied(owed) => owed,
            Entry::Vacant(none) => none.insert_entry(Amount::ZERO),
        };
        *owed.get_mut() += change;
        let total = *owed.get();
        if total <= Amount::ZERO {
            owed.remove();
        }
        if company.owed.is_empty() {
            // An emptied tree keeps its last node.
            company.owed = BTreeMap::new();
            self.owing.remove(&company.number);
        } else if owed_nothing {
            self.owing.insert(company.number, id.clone());
        }
        (total >= Amount::ZERO).then_some(())
    }
}

impl Company {
    /// By currency.
    pub(crate) fn owed_to(&self, employee: &Id) -> impl Iterator<Item = (&(Id, Id), &Amount)> {
        let first = (employee.clone(), Id::literal(""));
        let from_theirs = self.owed.range(first..);
        from_theirs.take_while(move |((owner, _), _)| owner == employee)
    }
}
