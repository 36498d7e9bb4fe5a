//! The town rules: residents and their vitals, the map, building, and the five stages of midnight.
//!
//! [`Towns::decide`] says what an input causes and changes nothing. [`Towns::evolve`] folds an input and the
//! events recorded for it, and decides nothing.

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
    input::{Input, Record},
};

use crate::state::World;

/// The towns of every world in a partition.
#[derive(Default, Serialize, Deserialize)]
pub struct Towns {
    worlds: Map<Id, World>,
}

impl Towns {
    /// Any other input neither causes nor changes anything here, and need not even be parsed.
    pub fn reads(type_name: &str) -> bool {
        Input::concerns_town(type_name) || matches!(type_name, "world.created" | "rules.published")
    }

    pub fn decide(&self, Record { event, .. }: &Record) -> Result<Vec<Ruling>, Impossible> {
        if !Input::concerns_town(event.body.type_name()) {
            return Ok(Vec::new());
        }
        decide::input(
            self.worlds
                .get(&event.world)
                .ok_or_else(|| Impossible::never_created(&event.world))?,
            event,
        )
    }

    pub fn evolve(&mut self, input: &Record, recorded: &[Ruling]) -> Result<(), Impossible> {
        let event = &input.event;
        if !Self::reads(event.body.type_name()) {
            return Ok(());
        }
        if let Input::WorldCreated(created) = &event.body {
            self.worlds.insert(
                event.world.clone(),
                World::new(input.rules()?, created, event),
            );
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
