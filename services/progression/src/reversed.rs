//! Which gains of skill XP have been reversed. Payout decides later, so progression cannot ask it.

use serde::{Deserialize, Serialize};
use tollgate_collections::HashMap;
use tollgate_events::input::{Input, Part, Record};
use uuid::Uuid;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ReversedGains(HashMap<Uuid, ()>);

impl ReversedGains {
    pub(crate) fn has(&self, part: &Part) -> bool {
        self.0.get(&part.of.event).is_some()
    }

    pub(crate) fn evolve(&mut self, record: &Record) {
        let Input::ReversalOrdered(order) = &record.event.body else {
            return;
        };
        let parts = record.undoes.iter().flat_map(|undone| &undone.parts);
        let taught = parts.filter(|part| !part.skills.is_empty());
        // A payout that edition 1 reversed kept its skill XP, and is not reversed again.
        let payouts = order.of.iter().filter(|of| of.xp.is_some());
        for of in taught.map(|part| &part.of).chain(payouts) {
            self.0.insert(of.event, ());
        }
    }
}
