//! Counts of items, as the results' moves leave them.

use tollgate_events::{Id, Map, derived::town::ItemMove, ledger::AccountKind};
use tollgate_town::rules::Cost;

#[derive(Default)]
pub(super) struct Inventory(Map<Id, u64>);

impl Inventory {
    pub(super) fn count(&self, item: &Id) -> u64 {
        self.0.get(item).copied().unwrap_or(0)
    }

    pub(super) fn covers(&self, cost: &Cost) -> bool {
        (cost.iter()).all(|(item, count)| self.count(item) >= count.0.into())
    }

    /// Each item of which there is any.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&Id, u64)> {
        let counts = self.0.iter().map(|(item, count)| (item, *count));
        counts.filter(|(_, count)| *count > 0)
    }

    pub(super) fn add(&mut self, item: &Id, count: u64) {
        *self.0.entry(item.clone()).or_default() += count;
    }

    pub(super) fn take(&mut self, item: &Id, count: u64) {
        if let Some(held) = self.0.get_mut(item) {
            *held = held.saturating_sub(count);
        }
    }

    /// For one of a town's moves, where this is the account of kind `holder`.
    pub(super) fn observe(&mut self, moved: &ItemMove, holder: AccountKind) {
        if moved.to.kind == holder {
            self.add(&moved.item, moved.count);
        }
        if moved.from.kind == holder {
            self.take(&moved.item, moved.count);
        }
    }
}
