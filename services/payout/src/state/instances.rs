//! Each instance of a unique item, and the one account that has it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tollgate_collections::{or_new, shared_default};
use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Id, Map, Timestamp,
    derived::InstanceDescribed,
    diagnose::quote,
    ledger::{Account, AccountKind, GoodsMove},
};

/// SQL has the whole chain.
const KEPT_OWNERS: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Instances {
    /// In the order that they were made. None is forgotten, so that no id is used twice.
    all: Map<Id, Instance>,
    /// Places in `all`, by account and item. System accounts have no entry.
    held: Map<Account, Map<Id, BTreeSet<usize>>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Instance {
    pub item: Id,
    /// As JSON.
    pub properties: Option<Box<str>>,
    /// The latest serial number in escrow when it got these properties.
    pub described_after: u64,
    /// `None` only between the event that makes it and its first move.
    pub holder: Option<Account>,
    /// The latest, oldest first. Escrow is no change of owner.
    pub owners: Vec<(Account, Timestamp)>,
}

shared_default!(Instances);

impl Instances {
    pub(crate) fn get(&self, id: &Id) -> Option<&Instance> {
        self.all.get(id)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Id, &Instance)> {
        self.all.iter()
    }

    pub(crate) fn count(&self, account: &Account, item: &Id) -> usize {
        self.places(account, item).map_or(0, BTreeSet::len)
    }

    /// Oldest first.
    pub(crate) fn of_item(
        &self,
        account: &Account,
        item: &Id,
    ) -> impl Iterator<Item = (&Id, &Instance)> + use<'_> {
        let places = self.places(account, item).into_iter().flatten();
        places.filter_map(|place| self.all.get_index(*place))
    }

    /// Oldest first.
    pub(crate) fn of(&self, account: &Account) -> Vec<(&Id, &Instance)> {
        let by_item = self.held.get(account).into_iter().flat_map(Map::values);
        let mut places = Vec::from_iter(by_item.flatten());
        places.sort_unstable();
        let places = places.into_iter();
        places
            .filter_map(|place| self.all.get_index(*place))
            .collect()
    }

    pub(crate) fn make(&mut self, made: &InstanceDescribed, serial: u64) -> Result<(), Impossible> {
        let instance = Instance {
            item: made.item.clone(),
            properties: None,
            described_after: serial,
            holder: None,
            owners: Vec::new(),
        };
        if self.all.insert(made.instance.clone(), instance).is_some() {
            return Err(fault(&made.instance, "was made twice"));
        }
        self.describe(made, serial)
    }

    pub(crate) fn describe(
        &mut self,
        described: &InstanceDescribed,
        serial: u64,
    ) -> Result<(), Impossible> {
        let id = &described.instance;
        let instance = self
            .all
            .get_mut(id)
            .ok_or_else(|| fault(id, "was never made"))?;
        let properties = described.properties.as_ref().map(|json| json.as_json());
        if properties != instance.properties.as_deref() {
            instance.properties = properties.map(Into::into);
            instance.described_after = serial;
        }
        Ok(())
    }

    /// It fails unless the giver has that very instance, so none can be in two places.
    pub(crate) fn follow(&mut self, entry: &GoodsMove, at: Timestamp) -> Result<(), Impossible> {
        let Some(id) = &entry.instance else {
            return Ok(());
        };
        let (place, _, instance) = self
            .all
            .get_full_mut(id)
            .ok_or_else(|| fault(id, "was never made"))?;
        let is_there = match &instance.holder {
            Some(holder) => *holder == entry.from,
            None => entry.from.kind == AccountKind::System,
        };
        if !is_there || instance.item != entry.item || entry.count.0 != 1 {
            return Err(fault(id, "was given by an account that did not have it"));
        }
        instance.holder = Some(entry.to.clone());
        let is_new_owner = instance
            .owners
            .last()
            .is_none_or(|(last, _)| *last != entry.to);
        if is_new_owner && entry.to.kind != AccountKind::Escrow {
            if instance.owners.len() == KEPT_OWNERS {
                instance.owners.remove(0);
            }
            instance.owners.push((entry.to.clone(), at));
        }
        if let Some(by_item) = self.held.get_mut(&entry.from) {
            or_new(by_item, &entry.item).remove(&place);
            if by_item[&entry.item].is_empty() {
                by_item.swap_remove(&entry.item);
            }
            if by_item.is_empty() {
                self.held.swap_remove(&entry.from);
            }
        }
        if entry.to.kind != AccountKind::System {
            or_new(or_new(&mut self.held, &entry.to), &entry.item).insert(place);
        }
        Ok(())
    }

    fn places(&self, account: &Account, item: &Id) -> Option<&BTreeSet<usize>> {
        self.held.get(account)?.get(item)
    }
}

fn fault(instance: &Id, what: &str) -> Impossible {
    Impossible(format!("the instance {} {what}", quote(instance)))
}
