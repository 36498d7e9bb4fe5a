//! The progression rules: skills, energy, health, the night and perks. One engine runs every preset.
//!
//! [`Progression::decide`] says what an input causes and changes nothing. [`Progression::evolve`] folds an input
//! and the events recorded for it, and decides nothing.

pub mod calc;
pub mod rules;
pub mod view;

mod decide;
mod evolve;
mod reversed;
mod sheet;
mod state;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tollgate_bonus::DrawKey;
use tollgate_collections::prefetch::{self, fetch};
use tollgate_decider::{Decider, Dice, book::InForce, decision::Impossible};
use tollgate_events::{
    Id, Map, Service,
    derived::BareDerived,
    input::{Input, Record},
};
use tollgate_gate::Catalogue;

use crate::state::World;

/// The progression state of every world in a partition.
#[derive(Default, Serialize, Deserialize)]
pub struct Progression {
    #[serde(with = "tollgate_decider::book::with_books")]
    worlds: Map<Id, World>,
}

impl Decider for Progression {
    const SERVICE: Service = Service::Progression;
    type Query = view::Query;

    fn decide(&self, input: &Record, _: &[BareDerived]) -> Result<Vec<BareDerived>, Impossible> {
        let event = &input.event;
        match (&event.body, self.worlds.get(&event.world)) {
            (Input::WorldCreated(_), _) => Ok(Vec::new()),
            (_, None) => Err(Impossible::never_created(&event.world)),
            (_, Some(world)) => decide::input(world, input),
        }
    }

    fn prefetch(&self, inputs: &[Record]) {
        let asked = inputs.iter().filter_map(|Record { event, .. }| {
            Some((
                &self.worlds.get(&event.world)?.players,
                event.player.as_ref()?,
            ))
        });
        for (id, player) in prefetch::entries(asked) {
            fetch(id.as_str());
            player.skills.prefetch();
            player.idle.prefetch();
        }
        let actions = inputs.iter().filter_map(|Record { event, .. }| {
            let Input::ActionPerformed(action) = &event.body else {
                return None;
            };
            let rules = &self.worlds.get(&event.world)?.rules;
            Some((&rules.catalogue, &action.action, rules))
        });
        Catalogue::prefetch(actions, |rules, place| {
            fetch(&rules.lessons[place]);
            rules.bonuses.prefetch(place);
        });
    }

    fn evolve(&mut self, input: &Record, recorded: &[BareDerived]) -> Result<(), Impossible> {
        let event = &input.event;
        if let Input::WorldCreated(created) = &event.body {
            let world = World::new(
                InForce::first(input, created)?,
                created.clock.unwrap_or_default(),
                DrawKey::of(&Dice::of(&event.world, created)),
                event.at,
            );
            self.worlds.insert(event.world.clone(), world);
        }
        let world = self
            .worlds
            .get_mut(&event.world)
            .ok_or_else(|| Impossible::never_created(&event.world))?;
        if matches!(event.body, Input::RulesPublished(_)) {
            let rules = world.rules.published(input)?;
            world.awaiting_night = world.awaiting_night_under(&rules).into_owned();
        }
        world.rules.evolve(input)?;
        world.reversed.evolve(input);
        evolve::fold(world, event, recorded)
    }

    fn answer(&self, query: &view::Query) -> Result<Value, String> {
        self.view(query)
    }
}
