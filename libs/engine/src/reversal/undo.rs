//! Finds the reversals and clawbacks that an id names and that still stand, so that they can be undone.

use tollgate_events::{
    Id, Map, Set,
    derived::{Derived, DerivedBody},
    input::{Input, Record, Reversed},
};
use uuid::Uuid;

use super::parts;

/// One event that undoes a part of what was done.
pub struct Step {
    /// For a clawback, the player whom it paid. It is undone by its reversal, and a reversal by a `reversal.undone`.
    pub clawed_back_for: Option<Id>,
    /// The id that the event was sent with, unless only `results` are meant.
    pub event: Option<Id>,
    pub results: Vec<Reversed>,
    /// The order that did it, or else its own event.
    order: Id,
    is_named: bool,
}

#[derive(Default)]
pub struct UndoPlan {
    /// In the order to send them, which is the opposite of how they were done.
    pub steps: Vec<Step>,
    pub already_undone: u64,
    /// Refunded purchases, closed orders and the like, and edition 1's reversals.
    pub left: u64,
    /// An order that must be undone first, or the player would keep what it took from others.
    pub blocked_by: Option<Id>,
}

/// Takes a world's inputs in order.
pub struct UndoPlanner {
    /// Of an order, a reversal, a clawback, or an event that was reversed.
    id: Id,
    /// Those that are named, and every clawback.
    steps: Vec<Step>,
    /// The step of each result that is still to be undone.
    standing: Map<Uuid, usize>,
    /// The orders that have a reversal which is not named.
    wider_orders: Set<Id>,
    left: u64,
}

impl UndoPlanner {
    pub fn new(id: Id) -> Self {
        Self {
            id,
            steps: Vec::new(),
            standing: Map::default(),
            wider_orders: Set::default(),
            left: 0,
        }
    }

    /// `caused` is what progression and then payout recorded for `input`. Unless it `may_be_named`, it is only followed.
    pub fn take(&mut self, input: &Record, caused: &[Derived], may_be_named: bool) {
        if !input.event.body.is_correction() {
            return;
        }
        let mut applied = Set::default();
        for event in caused {
            if let DerivedBody::ReversalApplied(done) | DerivedBody::ReversalLifted(done) =
                &event.body
            {
                self.standing.swap_remove(&done.event);
                applied.insert(done.event);
            }
        }
        let own = &input.event.id;
        let order = input.staff.as_ref().and_then(|note| note.order.as_ref());
        let reversed = input.undoes.as_ref().map(|undone| &undone.event);
        let is_named = may_be_named && [Some(own), order, reversed].contains(&Some(&self.id));
        let step = |clawed_back_for, event, results| Step {
            clawed_back_for,
            event,
            results,
            order: order.unwrap_or(own).clone(),
            is_named,
        };
        match (&input.event.body, &input.undoes) {
            (Input::ClawbackOrdered(clawback), _) => {
                let results = parts(own, caused).into_iter().map(|part| part.of).collect();
                self.add(step(Some(clawback.to.clone()), Some(own.clone()), results));
            }
            (Input::ReversalOrdered(_), _) if !is_named => self.wider_orders.extend(order.cloned()),
            (Input::ReversalOrdered(reversal), Some(undone)) => {
                let restorable = Vec::from_iter(undone.restorable().map(|part| &part.of));
                let results = restorable.iter().filter(|of| applied.contains(&of.event));
                let results = Vec::from_iter(results.map(|of| Reversed::clone(of)));
                self.left += (applied.len() - results.len()) as u64;
                // By the event's id, parts that other orders reversed would come back too.
                let event = (reversal.event.clone()).filter(|_| results.len() == restorable.len());
                self.add(step(None, event, results));
            }
            (Input::ReversalOrdered(_), None) => self.left += applied.len() as u64,
            _ => {}
        }
    }

    pub fn finish(mut self) -> UndoPlan {
        let mut plan = UndoPlan {
            left: self.left,
            ..UndoPlan::default()
        };
        // By each player who would be paid again: the first such step. And the orders of those steps.
        let mut repaid = Map::<Id, usize>::default();
        let mut orders = Set::default();
        for (place, step) in self.steps.iter_mut().enumerate() {
            let count = step.results.len();
            (step.results).retain(|of| self.standing.get(&of.event) == Some(&place));
            step.event.take_if(|_| step.results.len() < count);
            if step.is_named {
                plan.already_undone += (count - step.results.len()) as u64;
            }
            for of in step
                .results
                .iter()
                .filter(|_| step.clawed_back_for.is_none())
            {
                let coins = of.moves.iter().map(|entry| &entry.to);
                let takers = coins.chain(of.goods.iter().map(|entry| &entry.to));
                for player in takers
                    .filter_map(|taker| taker.as_player())
                    .chain([of.player.clone()])
                {
                    repaid.entry(player).or_insert(place);
                }
                orders.insert(step.order.clone());
            }
        }
        for (place, step) in self.steps.into_iter().enumerate().rev() {
            let first = step
                .clawed_back_for
                .as_ref()
                .and_then(|player| repaid.get(player));
            let is_of_same_order = orders.contains(&step.order);
            if step.results.is_empty() {
                continue;
            } else if step.is_named
                || (is_of_same_order && !self.wider_orders.contains(&step.order))
            {
                plan.steps.push(step);
            } else if first.is_some_and(|first| *first < place || is_of_same_order) {
                plan.blocked_by.get_or_insert(step.order);
            }
        }
        plan
    }

    fn add(&mut self, step: Step) {
        let place = self.steps.len();
        self.standing
            .extend(step.results.iter().map(|of| (of.event, place)));
        self.steps.push(step);
    }
}
