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
    /// A clawback is undone by its reversal, and a reversal by a `reversal.undone`.
    pub is_clawback: bool,
    /// The id that the event was sent with, unless only `results` are meant.
    pub event: Option<Id>,
    pub results: Vec<Reversed>,
}

#[derive(Default)]
pub struct UndoPlan {
    /// In the order to send them, which is the opposite of how they were done.
    pub steps: Vec<Step>,
    pub already_undone: u64,
    /// Refunded purchases, closed orders and the like, and edition 1's reversals.
    pub left: u64,
}

/// Takes a world's inputs in order.
pub struct UndoPlanner {
    /// Of an order, a reversal, a clawback, or an event that was reversed.
    id: Id,
    steps: Vec<Step>,
    /// The step of each result that is still to be undone.
    standing: Map<Uuid, usize>,
    left: u64,
}

impl UndoPlanner {
    pub fn new(id: Id) -> Self {
        Self {
            id,
            steps: Vec::new(),
            standing: Map::default(),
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
        if !may_be_named || !self.is_named(input) {
            return;
        }
        match (&input.event.body, &input.undoes) {
            (Input::ClawbackOrdered(_), _) => {
                let results = parts(&input.event.id, caused).into_iter();
                let results = results.map(|part| part.of).collect();
                self.add(true, Some(input.event.id.clone()), results);
            }
            (Input::ReversalOrdered(order), Some(undone)) => {
                let restorable = Vec::from_iter(undone.restorable().map(|part| &part.of));
                let own = restorable.iter().filter(|of| applied.contains(&of.event));
                let own = Vec::from_iter(own.map(|of| Reversed::clone(of)));
                self.left += (applied.len() - own.len()) as u64;
                // By the event's id, parts that other orders reversed would come back too.
                let event = order
                    .event
                    .clone()
                    .filter(|_| own.len() == restorable.len());
                self.add(false, event, own);
            }
            (Input::ReversalOrdered(_), None) => self.left += applied.len() as u64,
            _ => {}
        }
    }

    pub fn finish(self) -> UndoPlan {
        let mut plan = UndoPlan {
            left: self.left,
            ..UndoPlan::default()
        };
        for (place, mut step) in self.steps.into_iter().enumerate().rev() {
            let count = step.results.len();
            (step.results).retain(|of| self.standing.get(&of.event) == Some(&place));
            plan.already_undone += (count - step.results.len()) as u64;
            step.event.take_if(|_| step.results.len() < count);
            if !step.results.is_empty() {
                plan.steps.push(step);
            }
        }
        plan
    }

    fn is_named(&self, input: &Record) -> bool {
        let order = input.staff.as_ref().and_then(|note| note.order.as_ref());
        let reversed = input.undoes.as_ref().map(|undone| &undone.event);
        [Some(&input.event.id), order, reversed].contains(&Some(&self.id))
    }

    fn add(&mut self, is_clawback: bool, event: Option<Id>, results: Vec<Reversed>) {
        let place = self.steps.len();
        self.standing
            .extend(results.iter().map(|of| (of.event, place)));
        self.steps.push(Step {
            is_clawback,
            event,
            results,
        });
    }
}
