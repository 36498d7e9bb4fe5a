use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tollgate_decider::decision::Impossible;
use tollgate_events::{
    Id,
    derived::town::{Holder, HolderKind, ItemMove},
};

/// Every item in a town, by who holds it. Only [`Self::post`] changes it, so nothing appears but from a named source.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Stock(BTreeMap<Holder, BTreeMap<Id, u64>>);

impl Stock {
    pub(crate) fn count(&self, holder: &Holder, item: &Id) -> u64 {
        self.0
            .get(holder)
            .and_then(|items| items.get(item))
            .copied()
            .unwrap_or(0)
    }

    pub(crate) fn of(&self, holder: &Holder) -> BTreeMap<Id, u64> {
        self.0.get(holder).cloned().unwrap_or_default()
    }

    pub(crate) fn post(
        &mut self,
        ItemMove {
            from,
            to,
            item,
            count,
        }: &ItemMove,
    ) -> Result<(), Impossible> {
        if from.kind != HolderKind::System {
            let too_few = || Impossible(format!("a {} cannot give {count} {item}", from.kind));
            let left = self
                .count(from, item)
                .checked_sub(*count)
                .ok_or_else(too_few)?;
            let items = self.0.entry(from.clone()).or_default();
            items.insert(item.clone(), left);
            items.retain(|_, count| *count > 0);
        }
        if to.kind != HolderKind::System {
            *self
                .0
                .entry(to.clone())
                .or_default()
                .entry(item.clone())
                .or_default() += count;
        }
        Ok(())
    }
}
