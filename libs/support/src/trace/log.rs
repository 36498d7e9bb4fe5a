//! Feeds the tracer from a world's whole history.

use std::{mem, ops::RangeInclusive};

use tollgate_engine::reversal::plan::{Planner, Selection};
use tollgate_events::{
    Id, Set,
    derived::{Derived, DerivedBody},
    input::{Input, Record},
};

use super::{
    Eraser, Leg, Prices, TooLarge, Trace, Tracer, Undoings, Why,
    followed::{Followed, Survey},
    settle::note,
    source_parts,
};

pub struct LogTracer {
    selection: Selection,
    /// It chooses the sources, so that they are what a reversal would undo.
    planner: Planner,
    book: Prices,
    /// The book's, and the trades so far.
    prices: Prices,
    /// From the first source on.
    tracer: Option<Tracer>,
    clawbacks: Set<Id>,
    /// The ids of the clock's events. Their moves have another `cause`, so a reversal's record does not lead to them.
    strikes: Set<Id>,
    /// The positions of the first source, and of the last input so far.
    start: u64,
    end: u64,
    /// The position of the last event with the selection's id.
    named_at: u64,
    survey: Survey,
    is_first_reading: bool,
    followed: Followed,
    reading: Reading,
}

enum Reading {
    Noting(Undoings),
    /// With the positions that the one before traced.
    Erasing(Box<Eraser>, RangeInclusive<u64>),
}

impl LogTracer {
    /// `prices` has the book's.
    pub fn new(selection: Selection, prices: Prices) -> Self {
        Self {
            planner: Planner::new(selection.clone()),
            selection,
            book: prices.clone(),
            prices,
            tracer: None,
            clawbacks: Set::default(),
            strikes: Set::default(),
            start: 0,
            end: 0,
            named_at: 0,
            survey: Survey::default(),
            is_first_reading: true,
            followed: Followed::default(),
            reading: Reading::Noting(Undoings::default()),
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
        // What has come since the reading before may undo a correction that it found standing.
        if matches!(&self.reading, Reading::Erasing(_, traced) if position > *traced.end()) {
            return Ok(());
        }
        self.end = position;
        if matches!(event.body, Input::ClawbackOrdered(_)) {
            self.clawbacks.insert(event.id.clone());
        }
        // An id that was stored twice means the later event.
        if self.selection.id.as_ref() == Some(&event.id)
            && !event.is_from_the_clock()
            && position > self.named_at
        {
            self.named_at = position;
            self.tracer = None;
        }
        if event.body.is_strike() {
            self.strikes.insert(event.id.clone());
        }
        self.planner.take(position, input, caused);
        let mut sources = Vec::new();
        if !event.body.is_correction() {
            sources = self.followed.sources(position, input, caused);
            if position >= self.named_at {
                let chosen = self.planner.chosen_at(position);
                sources.extend_from_slice(source_parts(&self.selection, chosen));
            }
        }
        if self.is_first_reading {
            self.survey.take(position, input, caused, &sources);
        }
        if self.tracer.is_some() || !sources.is_empty() {
            let mut legs = Leg::all_of(event.body.type_name(), caused, &sources, &self.clawbacks);
            for leg in &mut legs {
                if let Why::Reversal(undone) = &mut leg.why {
                    undone.take_if(|id| self.strikes.contains(id));
                }
            }
            if self.tracer.is_none() && legs.iter().any(|leg| leg.why == Why::Source) {
                self.tracer = Some(Tracer::new(self.prices.clone()));
                self.start = position;
                if let Reading::Noting(undoings) = &mut self.reading {
                    *undoings = Undoings::default();
                }
            }
            if let Some(tracer) = &mut self.tracer {
                match &mut self.reading {
                    Reading::Noting(undoings) => undoings.take(&legs),
                    Reading::Erasing(eraser, traced) if traced.contains(&position) => {
                        legs = eraser.erase(&legs)
                    }
                    Reading::Erasing(..) => {}
                }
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

    /// Call it at the end of the history. If it says so, the history must be taken once more.
    ///
    /// That is needed only where an earlier order may have followed the same coins, and where a correction of an account in
    /// the trace has been undone.
    pub fn rewind(&mut self) -> bool {
        let (Reading::Noting(undoings), Some(tracer)) = (&mut self.reading, &self.tracer) else {
            return false;
        };
        let reached = tracer.reached().cloned().collect();
        let (followed, reading) = match self.survey.widen(&self.followed, self.start, reached) {
            Some(followed) => (followed, Reading::Noting(Undoings::default())),
            None => {
                let eraser = mem::take(undoings).finish();
                if !tracer.reached().any(|account| eraser.touches(account)) {
                    return false;
                }
                let reading = Reading::Erasing(Box::new(eraser), self.start..=self.end);
                (mem::take(&mut self.followed).rewound(), reading)
            }
        };
        *self = Self {
            named_at: self.named_at,
            survey: mem::take(&mut self.survey),
            is_first_reading: false,
            followed,
            reading,
            ..Self::new(self.selection.clone(), self.book.clone())
        };
        true
    }

    /// As [`Tracer::finish`].
    pub fn finish(self, charge: &[Id], is_wallet_shared: bool) -> Trace {
        let trace = self
            .tracer
            .map(|tracer| tracer.finish(charge, is_wallet_shared));
        let mut trace = trace.unwrap_or_default();
        trace.clawbacks_before = self.clawbacks.len() as u64;
        trace.notes.extend(note(
            self.followed.found.iter().map(Id::as_str).collect(),
            "These orders followed other events through the same accounts. The figures include those events, and only what is left is charged",
        ));
        trace
    }
}
