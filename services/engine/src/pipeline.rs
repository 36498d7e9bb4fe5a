use serde::Serialize;
use tollgate_events::{answer::Verdict, derived::Derived, input::Event};
use tollgate_payout::{Economy, Impossible};

use crate::admission::{Admission, Candidate};

/// The gateway and the services in one, in memory and with no wall clock.
#[derive(Default)]
pub struct Pipeline {
    admission: Admission,
    economy: Economy,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Output {
    Strike(Event),
    Derived(Derived),
}

impl Pipeline {
    /// Takes one event, and adds all that follows from it to `outputs`.
    pub fn submit(&mut self, event: Event, outputs: &mut Vec<Output>) -> Result<Verdict, Impossible> {
        let mut batch = self.admission.begin(None);
        let verdict = self.admission.admit(&mut batch, &Candidate::new(event), None);
        for record in batch.records() {
            let derived = self.economy.decide(record)?;
            self.economy.evolve(record, &derived)?;
            if record.event.body.is_strike() {
                outputs.push(Output::Strike(record.event.clone()));
            }
            outputs.extend(derived.into_iter().map(Output::Derived));
        }
        self.admission.absorb(batch);
        Ok(verdict)
    }

    pub fn economy(&self) -> &Economy {
        &self.economy
    }
}
