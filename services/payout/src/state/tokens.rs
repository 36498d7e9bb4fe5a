use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use tollgate_events::Id;

/// Reveal tokens: the id of each order, with how many of it are left. The oldest are used first.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Tokens(VecDeque<(Id, u32)>);

impl Tokens {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn count(&self) -> u64 {
        self.0.iter().map(|(_, left)| u64::from(*left)).sum()
    }

    pub(crate) fn orders(&self) -> impl Iterator<Item = &Id> {
        self.0.iter().map(|(order, _)| order)
    }

    pub(crate) fn left_of(&self, order: &Id) -> Option<u32> {
        self.place_of(order).map(|place| self.0[place].1)
    }

    pub(crate) fn add(&mut self, order: &Id, count: u32) {
        self.0.push_back((order.clone(), count));
    }

    /// `None` if there is none to use.
    pub(crate) fn use_one(&mut self) -> Option<()> {
        let (_, left) = self.0.front_mut()?;
        *left = left.saturating_sub(1);
        if *left == 0 {
            self.0.pop_front();
        }
        Some(())
    }

    pub(crate) fn take_back(&mut self, order: &Id) {
        if let Some(place) = self.place_of(order) {
            self.0.remove(place);
        }
    }

    /// A clawback takes the newest first, and an id that was stored twice means the later.
    fn place_of(&self, order: &Id) -> Option<usize> {
        self.0.iter().rposition(|(known, _)| known == order)
    }
}
