//! The sources that earlier orders followed, where they paid a player whom this trace's sources paid too.
//!
//! Traced coins leave an account first, so two traces that are made apart would both claim the same transfer, and miss the
//! next. Made as one, they charge what the earlier clawbacks have left.

use tollgate_engine::reversal::plan::{Planner, Selection};
use tollgate_events::{
    Id, Map, Set,
    derived::{Derived, DerivedBody},
    input::{Input, Part, Record},
    ledger::Account,
    to_json,
};
use uuid::Uuid;

use super::source_parts;
use crate::order::Order;

/// Learns from a first reading which results may be such sources.
#[derive(Default)]
pub(super) struct Survey {
    /// The trace's own sources.
    own: Set<Uuid>,
    /// Those that follow.
    orders: Map<Id, Selection>,
    /// Whom they have corrected since the trace's first source. An older case was closed by then.
    corrected: Set<Account>,
    /// The results that stand reversed, each with whom it paid.
    reversed: Map<Uuid, Vec<Account>>,
}

/// Finds them in a later reading.
#[derive(Default)]
pub(super) struct Followed {
    results: Set<Uuid>,
    orders: Vec<(Id, Selection, Planner)>,
    /// The orders whose sources have been found.
    pub found: Set<Id>,
}

impl Survey {
    pub(super) fn take(&mut self, position: u64, input: &Record, caused: &[Derived], own: &[Part]) {
        self.own.extend(own.iter().map(|part| part.of.event));
        if let Input::CorrectionOrdered(correction) = &input.event.body
            && let Ok(order) = serde_json::from_str::<Order>(&to_json(&correction.terms))
            && order.follow
        {
            let selection = order.selection(Some(position));
            self.orders.insert(order.id, selection);
        }
        let order = input.staff.as_ref().and_then(|note| note.order.as_ref());
        if !self.own.is_empty() && order.is_some_and(|order| self.orders.contains_key(order)) {
            let parts = input.undoes.iter().flat_map(|undone| &undone.parts);
            self.corrected.extend(parts.flat_map(payees));
            if let Input::ClawbackOrdered(clawback) = &input.event.body {
                self.corrected.insert(Account::player(&clawback.to));
            }
        }
        let Some(undone) = &input.undoes else { return };
        for event in caused {
            match &event.body {
                DerivedBody::ReversalApplied(applied) => {
                    let parts = undone.parts.iter();
                    let part = parts.filter(|part| part.of.event == applied.event);
                    (self.reversed).insert(applied.event, part.flat_map(payees).collect());
                }
                DerivedBody::ReversalLifted(lifted) => {
                    self.reversed.swap_remove(&lifted.event);
                }
                _ => {}
            }
        }
    }

    /// `None` where there can be none.
    pub(super) fn finish(self, origins: &Set<Account>) -> Option<Followed> {
        let results = self.reversed.into_iter().filter(|(result, payees)| {
            !self.own.contains(result) && payees.iter().any(|payee| origins.contains(payee))
        });
        let results = Set::from_iter(results.map(|(result, _)| result));
        (!results.is_empty() && !self.corrected.is_disjoint(origins))
            .then(|| Followed::new(results, self.orders))
    }
}

impl Followed {
    fn new(results: Set<Uuid>, orders: impl IntoIterator<Item = (Id, Selection)>) -> Self {
        let planned = |(id, selection): (Id, Selection)| {
            let planner = Planner::new(selection.clone());
            (id, selection, planner)
        };
        Self {
            results,
            orders: orders.into_iter().map(planned).collect(),
            found: Set::default(),
        }
    }

    /// For another reading.
    pub(super) fn rewound(self) -> Self {
        let orders = self.orders.into_iter();
        Self::new(
            self.results,
            orders.map(|(id, selection, _)| (id, selection)),
        )
    }

    /// Those of one input's parts that are such sources.
    pub(super) fn sources(
        &mut self,
        position: u64,
        input: &Record,
        caused: &[Derived],
    ) -> Vec<Part> {
        let may_have_some = caused.iter().any(|event| self.results.contains(&event.id));
        let mut sources = Map::default();
        for (order, selection, planner) in &mut self.orders {
            // A key's planner must also see the events that follow-ups come of.
            if may_have_some || selection.key.is_some() {
                planner.take(position, input, caused);
            }
            for part in source_parts(selection, planner.chosen_at(position)) {
                if self.results.contains(&part.of.event) {
                    self.found.insert(order.clone());
                    sources.insert(part.of.event, part.clone());
                }
            }
        }
        sources.into_values().collect()
    }
}

/// Wages are paid to a company, and are their player's.
fn payees(part: &Part) -> impl Iterator<Item = Account> {
    let coins = part.of.moves.iter().map(|entry| entry.to.clone());
    let goods = part.of.goods.iter().map(|entry| entry.to.clone());
    coins.chain(goods).chain([Account::player(&part.of.player)])
}
