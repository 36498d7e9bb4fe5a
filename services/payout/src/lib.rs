//! The payout rules: the AFK gate, the sixteen steps, the shop, companies, items and the market.
//!
//! [`Economy::decide`] says what an input causes and changes nothing. [`Economy::evolve`] folds an input and
//! the events recorded for it, and decides nothing.

pub mod dampers;
pub mod explain;
pub mod rules;
pub mod view;

mod conservation;
mod decide;
mod evolve;
mod state;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tollgate_decider::{Decider, decision::Impossible, follow_ups::FollowUps};
use tollgate_events::{
    Id, Map, Service,
    derived::BareDerived,
    diagnose::quote,
    input::{Input, Record},
};

use crate::state::World;

/// The payout state of every world in a partition.
#[derive(Default, Serialize, Deserialize)]
pub struct Economy {
    #[serde(with = "tollgate_decider::book::with_books")]
    worlds: Map<Id, World>,
    follow_ups: FollowUps,
}

impl Decider for Economy {
    const SERVICE: Service = Service::Payout;
    const UPSTREAM: Option<Service> = Some(Service::Progression);
    type Query = view::Query;

    fn decide(
        &self,
        input: &Record,
        upstream: &[BareDerived],
    ) -> Result<Vec<BareDerived>, Impossible> {
        let event = &input.event;
        if matches!(event.body, Input::WorldCreated(_)) {
            return Ok(Vec::new());
        }
        let world = self
            .worlds
            .get(&event.world)
            .ok_or_else(|| Impossible::never_created(&event.world))?;
        decide::input(world, input, upstream)
    }

    fn prefetch(&self, inputs: &[Record]) {
        state::prefetch::for_actions(&self.worlds, inputs);
    }

    fn evolve(&mut self, input: &Record, recorded: &[BareDerived]) -> Result<(), Impossible> {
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
        world.rules.evolve(input)?;
        if matches!(event.body, Input::RulesPublished(_)) {
            world.note_new_book();
        }
        self.follow_ups.evolve(Self::SERVICE, event, recorded);
        evolve::fold(world, event, recorded)
    }

    fn answer(&self, query: &view::Query) -> Result<Value, String> {
        self.view(query)
    }

    fn follow_ups(&self) -> Option<&FollowUps> {
        Some(&self.follow_ups)
    }

    fn faults(&self) -> Vec<(Id, String)> {
        let of_world = |(id, world): (&Id, &World)| {
            let faults = conservation::faults(world).into_iter();
            Vec::from_iter(faults.map(|fault| (id.clone(), fault)))
        };
        self.worlds
            .iter()
            .flat_map(of_world)
            .chain(self.follow_ups.faults())
            .collect()
    }
}
