//! Feeds the tracer from a world's whole history.

use tollgate_engine::reversal::plan::{Planner, Selection};
use tollgate_events::{
    Id, Set,
    derived::{Derived, DerivedBody},
    input::{Input, Record},
};

use super::{Leg, Prices, TooLarge, Trace, Tracer, Why, source_parts};

pub struct LogTracer {
    selection: Selection,
    /// It chooses the sources, so that they are what a reversal would undo.
    planner: Planner,
    prices: Prices,
    /// From the first source on.
    tracer: Option<Tracer>,
    clawbacks: u64,
    /// The ids of the clock's events. Their moves have another `cause`, so a reversal's record does not lead to them.
    strikes: Set<Id>,
}

impl LogTracer {
    /// `prices` has the book's.
    pub fn new(selection: Selection, prices: Prices) -> Self {
        Self {
            planner: Planner::new(selection.clone()),
            selection,
            prices,
            tracer: None,
            clawbacks: 0,
            strikes: Set::default(),
        }
    }

    /// `caused` is what progression and then payout recorded for `input`.
    pub fn take(
        &mut self,
        position: u64,
        input: &Record,
        caused: &[Derived],
    ) -> Result<(), TooLarge> {
        let event = &input.event;
        self.clawbacks += u64::from(matches!(event.body, Input::ClawbackOrdered(_)));
        // An id that was stored twice means the later event.
        if self.selection.id.as_ref() == Some(&event.id) && !event.is_from_the_clock() {
            self.tracer = None;
        }
        if event.body.is_strike() {
            self.strikes.insert(event.id.clone());
        }
        self.planner.take(position, input, caused);
        let sources = match event.body.is_correction() {
            true => &[],
            false => source_parts(&self.selection, self.planner.chosen_at(position)),
        };
        if self.tracer.is_some() || !sources.is_empty() {
            let mut legs = Leg::all_of(event.body.type_name(), caused, sources);
            for leg in &mut legs {
                if let Why::Reversal(undone) | Why::Restored(undone) = &mut leg.why {
                    undone.take_if(|id| self.strikes.contains(id));
                }
            }
            if self.tracer.is_none() && legs.iter().any(|leg| leg.why == Why::Source) {
                self.tracer = Some(Tracer::new(self.prices.clone()));
            }
            if let Some(tracer) = &mut self.tracer {
                tracer.take(&legs)?;
            }
        }
        for result in caused {
            if let DerivedBody::TradeMade(trade) = &result.body {
                (self.prices).note_trade(&trade.item, &trade.currency, trade.price);
            }
        }
        Ok(())
    }

    /// As [`Tracer::finish`].
    pub fn finish(self, charge: &[Id], is_wallet_shared: bool) -> Trace {
        let trace = self
            .tracer
            .map(|tracer| tracer.finish(charge, is_wallet_shared));
        Trace {
            clawbacks_before: self.clawbacks,
            ..trace.unwrap_or_default()
        }
    }
}
