//! The id of a derived event or a strike follows from its world, so a copied reversal must name the fork's own.
//! Otherwise the same result could be reversed a second time.

use tollgate_events::{
    Id, Map, Service,
    input::{Event, Record, Reversed},
};
use uuid::Uuid;

use super::copy::moved;

/// For each of the source's results and strikes that a reversal names: its id in the fork.
///
/// Each starts as itself, and stays so where edition 1 named a result that never was.
#[derive(Default)]
pub struct ResultIds {
    results: Map<Uuid, Uuid>,
    inputs: Map<Id, Id>,
}

impl ResultIds {
    /// First, for every input that is to be copied.
    pub fn note_named(&mut self, mut record: Record) {
        let named = reversed_in(&mut record).map(|of| (of.event, of.event));
        self.results.extend(named);
        // Only a reversal with an `of` can reach what a strike caused.
        if (record.event.body.reversal()).is_some_and(|order| order.of.is_some())
            && let Some(undone) = record.undoes
        {
            self.inputs.insert(undone.event.clone(), undone.event);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.results.is_empty()
    }

    /// Then, for every input again, with how many `results` a service had for it.
    pub fn note_results(&mut self, input: &Event, service: Service, results: usize, fork: &Id) {
        for n in 0..results as u32 {
            if let Some(own) = self.results.get_mut(&service.id_of(input, n)) {
                let copy = moved(input.clone(), fork);
                *own = service.id_of(&copy, n);
                if let Some(own) = self.inputs.get_mut(&input.id) {
                    *own = copy.id;
                }
            }
        }
    }

    pub(super) fn rename_in(&self, record: &mut Record) {
        for of in reversed_in(record) {
            of.event = self.results.get(&of.event).copied().unwrap_or(of.event);
        }
        if let Some(undone) = &mut record.undoes
            && let Some(own) = self.inputs.get(&undone.event)
        {
            undone.event = own.clone();
        }
    }
}

fn reversed_in(record: &mut Record) -> impl Iterator<Item = &mut Reversed> {
    let ordered = (record.event.body.reversal_mut()).and_then(|order| order.of.as_mut());
    let parts = (record.undoes.iter_mut()).flat_map(|undone| &mut undone.parts);
    ordered.into_iter().chain(parts.map(|part| &mut part.of))
}
