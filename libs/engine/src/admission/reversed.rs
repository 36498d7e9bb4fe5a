//! Which results stand reversed, as far as the inputs alone can tell.
//!
//! What a key takes is set against what it gives, and the gateway does not wait to hear whether the rules refused. So a taking
//! counts only if it cannot be refused.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Id,
    input::{Input, Record, Reversed},
    ledger::AccountKind,
};
use uuid::Uuid;

use super::corrections::{Counted, is_clawback, results_in};

/// A key, and a UTC day.
pub(super) type Shift = (Id, i64);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct ReversedResults(Arc<BTreeMap<Uuid, State>>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum State {
    Reversed,
    /// By edition 1, whose reversals cannot be undone.
    ReversedForGood,
    /// The rules may have refused. It names the shift in which all the tries were made, if there is only one.
    InDoubt(Option<Shift>),
}

impl ReversedResults {
    /// How much counts of what `record` does to each of its results.
    pub(super) fn counting(&self, record: &Record, shift: &Shift) -> impl Fn(&Reversed) -> Counted {
        let is_sure = !may_be_refused(record);
        let is_undoing = is_undoing(record);
        move |of| match (self.0.get(&of.event), is_undoing) {
            (None, false) | (Some(State::Reversed), true) if is_sure => Counted::All,
            // Either it gives back what this key took today, or it is refused too.
            (Some(State::InDoubt(Some(own))), true) if own == shift => Counted::Nothing,
            _ => Counted::Gifts,
        }
    }

    pub(super) fn evolve(&mut self, record: &Record, shift: Option<&Shift>) {
        let is_sure = !may_be_refused(record);
        let is_undoing = is_undoing(record);
        for of in results_in(record) {
            let state = match (self.0.get(&of.event), is_undoing) {
                (Some(State::ReversedForGood), _)
                | (Some(State::Reversed), false)
                | (None, true) => continue,
                (_, true) if is_sure => None,
                (None, false) if record.undoes.is_none() => Some(State::ReversedForGood),
                (_, false) if is_sure => Some(State::Reversed),
                (None, false) => Some(State::InDoubt(shift.cloned())),
                (Some(State::InDoubt(own)), _) if own.as_ref() == shift => continue,
                _ => Some(State::InDoubt(None)),
            };
            let results = Arc::make_mut(&mut self.0);
            match state {
                Some(state) => results.insert(of.event, state),
                None => results.remove(&of.event),
            };
        }
    }
}

fn is_undoing(record: &Record) -> bool {
    matches!(record.event.body, Input::ReversalUndone(_))
}

/// What a player lacks becomes a debt. A unique item has no stand-in, and a group has no debts.
fn may_be_refused(record: &Record) -> bool {
    results_in(record).into_iter().any(|of| {
        // What a group paid in a clawback comes back from a player.
        let coins = of.moves.iter().filter(|entry| !is_clawback(entry));
        let coins = coins.flat_map(|entry| [&entry.from, &entry.to]);
        let goods = of.goods.iter().flat_map(|entry| [&entry.from, &entry.to]);
        of.goods.iter().any(|entry| entry.instance.is_some())
            || coins
                .chain(goods)
                .any(|side| side.kind == AccountKind::Group)
    })
}
