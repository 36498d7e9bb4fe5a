//! The payout rules: the slot check, the AFK gate, the sixteen steps, the shop and companies.
//!
//! [`Economy::decide`] says what an input causes and changes nothing. [`Economy::evolve`] folds an input and
//! the events recorded for it, and decides nothing.

pub mod dampers;
pub mod explain;
pub mod rules;
pub mod view;

mod decide;
mod evolve;
mod state;

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Id, Map,
    decision::Impossible,
    derived::Ruling,
    diagnose::quote,
    input::{Input, Record},
};

use crate::state::World;

/// The payout state of every world in a partition.
#[derive(Default, Serialize, Deserialize)]
pub struct Economy {
    worlds: Map<Id, World>,
}

impl Economy {
    /// `verdicts` are progression's events for the same input.
    pub fn decide(&self, input: &Record, verdicts: &[Ruling]) -> Result<Vec<Ruling>, Impossible> {
        let event = &input.event;
        if matches!(event.body, Input::WorldCreated(_)) {
            return Ok(Vec::new());
        }
        let world = self
            .worlds
            .get(&event.world)
            .ok_or_else(|| Impossible::never_created(&event.world))?;
        match &event.body {
            Input::RulesPublished(_) => Ok(decide::new_book(world, event, &*input.rules()?)),
            _ => Ok(decide::input(world, event, verdicts)),
        }
    }

    /// Makes it quicker to take these next.
    pub fn prefetch(&self, inputs: &[Record]) {
        state::prefetch::for_actions(&self.worlds, inputs);
    }

    pub fn evolve(&mut self, input: &Record, recorded: &[Ruling]) -> Result<(), Impossible> {
        let event = &input.event;
        if let Input::WorldCreated(created) = &event.body {
            return match self
                .worlds
                .insert(event.world.clone(), World::new(input, created)?)
            {
                None => Ok(()),
                Some(_) => Err(Impossible(format!(
                    "world {} was created twice",
                    quote(&event.world)
                ))),
            };
        }
        let world = self
            .worlds
            .get_mut(&event.world)
            .ok_or_else(|| Impossible::never_created(&event.world))?;
        if matches!(event.body, Input::RulesPublished(_)) {
            world.adopt(input)?;
        }
        evolve::fold(world, event, recorded)
    }
}
