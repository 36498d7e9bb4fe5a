//! The `correction.ordered` that a `reverse` or an `undo` begins with. It keeps the order's id for that order alone.

use serde_json::json;
use tollgate_events::{
    diagnose::quote,
    input::{Event, Record},
};
use tollgate_support::order::Order;

use super::desk::Desk;
use crate::problem::Problem;

/// Looks through a world's inputs for an earlier try of one order.
pub(super) struct EarlierTry {
    opening: Event,
    /// Where the order's id is in the log, and whether it is this order's there.
    found: Option<(u64, bool)>,
}

pub(super) fn event(desk: &Desk, order: &Order) -> Result<Event, Problem> {
    // Another try may have another preview, and other words.
    let terms = Order {
        expect: None,
        reason: None,
        ..order.clone()
    };
    desk.event(
        &order.id,
        "correction.ordered",
        None,
        json!({ "terms": terms }),
    )
}

impl EarlierTry {
    pub(super) fn of(desk: &Desk, order: &Order) -> Result<Self, Problem> {
        Ok(Self {
            opening: event(desk, order)?,
            found: None,
        })
    }

    /// Gives the try's position, from there on.
    pub(super) fn take(&mut self, position: u64, input: &Record) -> Option<u64> {
        if input.event.id == self.opening.id {
            self.found = Some((position, input.event.body == self.opening.body));
        }
        self.found.map(|(position, _)| position)
    }

    pub(super) fn position(self) -> Result<Option<u64>, Problem> {
        match self.found {
            Some((_, false)) => Err(Problem::bad_request(format!(
                "another order or event has the id {}; give this one its own",
                quote(&self.opening.id)
            ))),
            found => Ok(found.map(|(position, _)| position)),
        }
    }
}
