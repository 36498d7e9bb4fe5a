//! Finds where in the input log the events with some ids are, as a reversal must.

use tollgate_events::Id;

use super::{
    Admission,
    fingerprint::{IdKey, id_key},
    ids::{Search, Slice},
};

/// Most events that are reversed are recent, so the rest of the index is read only for those still missing.
const SLICES_A_SEARCH: usize = 8;

/// Goes on without the state that it came from.
pub struct Finder {
    /// Each with the latest position known for it.
    ids: Vec<(IdKey, Option<u64>)>,
    search: Search,
    /// Which of `ids` each of the search's numbers stands for. `None` until the search is handed out.
    asked: Option<Vec<usize>>,
    /// The slices of actions that are still to search, oldest first.
    actions: Vec<Slice>,
}

impl Admission {
    /// For each world and id. An id that was stored twice means the later event.
    pub fn finder<'a>(&self, ids: impl Iterator<Item = (&'a Id, &'a Id)>) -> Finder {
        let mut search = Search::default();
        let begin = |(world, id)| {
            let id = id_key(world, id);
            search.add(id, self.ids.may_hold_request(id));
            (id, self.ids.recent(id).map(|known| known.position).max())
        };
        Finder {
            ids: ids.map(begin).collect(),
            search,
            asked: None,
            actions: self.ids.forgotten_actions().collect(),
        }
    }
}

impl Finder {
    /// Each search must be done before the next is asked for.
    pub fn next_search(&mut self) -> Option<&mut Search> {
        let Some(asked) = self.asked.take() else {
            self.asked = Some(Vec::from_iter(0..self.ids.len()));
            return Some(&mut self.search);
        };
        for (number, index) in asked.into_iter().enumerate() {
            let found = self.search.take_found(number).into_iter();
            let (_, position) = &mut self.ids[index];
            *position = found.map(|known| known.position).chain(*position).max();
        }
        let missing =
            Vec::from_iter((0..self.ids.len()).filter(|index| self.ids[*index].1.is_none()));
        if missing.is_empty() || self.actions.is_empty() {
            return None;
        }
        let slices = (self.actions).split_off(self.actions.len().saturating_sub(SLICES_A_SEARCH));
        self.search = Search::default();
        for index in &missing {
            self.search.add(self.ids[*index].0, slices.iter().copied());
        }
        self.asked = Some(missing);
        Some(&mut self.search)
    }

    /// Once there is no search left. In the order of the ids.
    pub fn into_positions(self) -> Vec<Option<u64>> {
        self.ids.into_iter().map(|(_, position)| position).collect()
    }
}
