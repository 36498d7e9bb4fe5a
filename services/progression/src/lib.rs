//! The progression rules: skills, energy, health, the night and perks. One engine runs every preset.
//!
//! [`Progression::decide`] says what an input causes and changes nothing. [`Progression::evolve`] folds an input
//! and the events recorded for it, and decides nothing.

pub mod calc;
pub mod rules;
pub mod view;

mod decide;
mod evolve;
mod sheet;
mod state;

use serde::{Deserialize, Serialize};
use tollgate_events::{
    Id, Map,
    decision::Impossible,
    derived::Ruling,
    input::{Input, Record},
    prefetch::{self, fetch},
};

use crate::state::World;

/// The progression state of every world in a partition.
#[derive(Default, Serialize, Deserialize)]
pub struct Progression {
    worlds: Map<Id, World>,
}

impl Progression {
    pub fn decide(&self, input: &Record) -> Result<Vec<Ruling>, Impossible> {
        let event = &input.event;
        match (&event.body, self.worlds.get(&event.world)) {
            (Input::WorldCreated(_), _) => Ok(Vec::new()),
            (_, None) => Err(Impossible::never_created(&event.world)),
            (Input::RulesPublished(_), Some(world)) => {
                Ok(decide::new_book(world, event, &*input.rules()?))
            }
            (_, Some(world)) => Ok(decide::input(world, event)),
        }
    }

    /// Makes it quicker to take these next.
    pub fn prefetch(&self, inputs: &[Record]) {
        let asked = inputs.iter().filter_map(|Record { event, .. }| {
            Some((
                &self.worlds.get(&event.world)?.players,
                event.player.as_ref()?,
            ))
        });
        for (id, player) in prefetch::entries(asked) {
            fetch(id.as_str());
            player.skills.prefetch();
        }
    }

    pub fn evolve(&mut self, input: &Record, recorded: &[Ruling]) -> Result<(), Impossible> {
        let event = &input.event;
        if let Input::WorldCreated(created) = &event.body {
            let world = World::new(input.rules()?, created.clock.unwrap_or_default(), event.at);
            self.worlds.insert(event.world.clone(), world);
        }
        let world = self
            .worlds
            .get_mut(&event.world)
            .ok_or_else(|| Impossible::never_created(&event.world))?;
        if matches!(event.body, Input::RulesPublished(_)) {
            world.rules = input.rules()?;
        }
        evolve::fold(world, event, recorded)
    }
}
