//! The town rules: residents and their vitals, the map, building, and the five stages of midnight.
//!
//! [`Towns::decide`] says what an input causes and changes nothing. [`Towns::evolve`] folds an input and the
//! events recorded for it, and decides nothing.

pub mod rules;
pub mod view;

mod decide;
mod evolve;
mod state;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tollgate_decider::{Decider, book::InForce, decision::Impossible, follow_ups::FollowUps};
use tollgate_events::{
    Id, Map, Owner, Service,
    derived::BareDerived,
    input::{Input, Record},
};

use crate::state::World;

/// The towns of every world in a partition.
#[derive(Default, Serialize, Deserialize)]
pub struct Towns {
    #[serde(with = "tollgate_decider::book::with_books")]
    worlds: Map<Id, World>,
    follow_ups: FollowUps,
}

impl Decider for Towns {
    const SERVICE: Service = Service::Town;
    const IDLE_DELAY: Option<Duration> = Some(Duration::from_millis(25));
    type Query = view::Query;

    fn reads(type_name: &str) -> bool {
        Input::declared(type_name).is_some_and(|input| input.is_for(Owner::Town))
            || Input::sets_rules(type_name)
            || FollowUps::reads(type_name)
            || type_name == "world.closed"
    }

    fn decide(&self, record: &Record, _: &[BareDerived]) -> Result<Vec<BareDerived>, Impossible> {
        let event = &record.event;
        let Some(input) = event.body.for_town() else {
            return Ok(Vec::new());
        };
        decide::input(
            self.worlds
                .get(&event.world)
                .ok_or_else(|| Impossible::never_created(&event.world))?,
            record,
            input,
        )
    }

    fn evolve(&mut self, input: &Record, recorded: &[BareDerived]) -> Result<(), Impossible> {
        let event = &input.event;
        if !Self::reads(event.body.type_name()) {
            return Ok(());
        }
        if let Input::WorldCreated(created) = &event.body {
            self.worlds.insert(
                event.world.clone(),
                World::new(InForce::first(input, created)?, created, event),
            );
        }
        let world = self
            .worlds
            .get_mut(&event.world)
            .ok_or_else(|| Impossible::never_created(&event.world))?;
        world.rules.evolve(input)?;
        self.follow_ups.evolve(Self::SERVICE, event, recorded);
        evolve::fold(world, event, recorded)
    }

    fn answer(&self, query: &view::Query) -> Result<Value, String> {
        self.view(query)
    }

    fn follow_ups(&self) -> Option<&FollowUps> {
        Some(&self.follow_ups)
    }
}
