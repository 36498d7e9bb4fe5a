//! The payout rules: the slot check, the AFK gate, the sixteen steps, the shop and companies.
//!
//! [`Economy::decide`] says what an input causes and changes nothing. [`Economy::evolve`] folds an input and
//! the events recorded for it, and decides nothing.

pub mod explain;
pub mod rules;
pub mod view;

mod decide;
mod evolve;
mod roll;
mod state;

use tollgate_events::{
    Id, Map,
    derived::Derived,
    diagnose::quote,
    input::{Input, Record},
};

use crate::{rules::Rules, state::World};

/// The payout state of every world in a partition.
#[derive(Default)]
pub struct Economy {
    worlds: Map<Id, World>,
}

/// The log says something that cannot be so. Where money moves, the only safe course is to halt.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Impossible(pub String);

impl Economy {
    pub fn decide(&self, input: &Record) -> Result<Vec<Derived>, Impossible> {
        let event = &input.event;
        if matches!(event.body, Input::WorldCreated(_)) {
            return Ok(Vec::new());
        }
        let world = self.worlds.get(&event.world).ok_or_else(|| never_created(&event.world))?;
        match &event.body {
            Input::RulesPublished(_) => Ok(decide::new_book(world, event, &rules_of(input)?)),
            _ => Ok(decide::input(world, event)),
        }
    }

    pub fn evolve(&mut self, input: &Record, recorded: &[Derived]) -> Result<(), Impossible> {
        let event = &input.event;
        if let Input::WorldCreated(created) = &event.body {
            let seed = created.seed.as_ref().unwrap_or(&event.world);
            let world = World::new(rules_of(input)?, seed, created.clock.unwrap_or_default(), event.at);
            return match self.worlds.insert(event.world.clone(), world) {
                None => Ok(()),
                Some(_) => Err(Impossible(format!("world {} was created twice", quote(&event.world)))),
            };
        }
        let world = self.worlds.get_mut(&event.world).ok_or_else(|| never_created(&event.world))?;
        if matches!(event.body, Input::RulesPublished(_)) {
            world.adopt(rules_of(input)?);
        }
        evolve::fold(world, event, recorded)
    }
}

fn never_created(world: &Id) -> Impossible {
    Impossible(format!("world {} has events but was never created", quote(world)))
}

fn rules_of(input: &Record) -> Result<Rules, Impossible> {
    let id = quote(&input.event.id);
    let book = input.book.as_ref().ok_or_else(|| Impossible(format!("event {id} has no rule book")))?;
    Rules::parse(book.get()).map_err(|fault| Impossible(format!("the rule book of event {id}: {fault}")))
}
