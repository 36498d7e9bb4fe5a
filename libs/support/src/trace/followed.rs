//! The sources that earlier orders followed, where their coins met those of this trace.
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
    /// Those that follow, each with its position as `before`.
    orders: Map<Id, Selection>,
    /// By the holder and the player repaid: the position of the last clawback.
    clawbacks: Map<(Account, Account), u64>,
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
        if let Input::ClawbackOrdered(clawback) = &input.event.body {
            let pair = (clawback.from.source(), Account::player(&clawback.to));
            self.clawbacks.insert(pair, position);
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

    /// What to follow too, for a trace that begins at `start` and has `reached` these. An older case was closed by then.
    ///
    /// It is `None` unless that is more than `so_far`.
    pub(super) fn widen(
        &self,
        so_far: &Followed,
        start: u64,
        mut reached: Set<Account>,
    ) -> Option<Followed> {
        let repaid = (self.clawbacks.iter())
            .filter(|((holder, _), position)| **position > start && reached.contains(holder));
        reached.extend(Vec::from_iter(
            repaid.map(|((_, origin), _)| origin.clone()),
        ));
        let met = self.reversed.iter().filter(|(result, payees)| {
            !self.own.contains(*result) && payees.iter().any(|payee| reached.contains(payee))
        });
        let mut results = so_far.results.clone();
        results.extend(met.map(|(result, _)| *result));
        let orders = (self.orders.iter()).filter(|(_, selection)| selection.before > Some(start));
        let orders = Vec::from_iter(orders.map(|(id, selection)| (id.clone(), selection.clone())));
        let has_grown = results.len() > so_far.results.len() || orders.len() > so_far.orders.len();
        (has_grown && !results.is_empty() && !orders.is_empty())
            .then(|| Followed::new(results, orders))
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
