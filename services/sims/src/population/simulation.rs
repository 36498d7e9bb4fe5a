//! A population with the whole pipeline in memory beside it, which gives each event's results with
//! no server.

use serde_json::Value;
use tollgate_engine::{Output, Pipeline};
use tollgate_events::{
    Timestamp,
    input::{Event, Input},
};
use tollgate_protocol::answer::Verdict;

use super::{Plan, Population, Report};
use crate::{error::PlayError, json_lines::json_lines, timestamp};

/// The most events that one call plays, which is enough for a request to the gateway.
const BATCH_EVENTS: usize = 2000;

pub struct Simulation {
    pub(crate) population: Population,
    pipeline: Pipeline,
}

impl Simulation {
    pub fn new(plan: &Plan) -> Result<Self, PlayError> {
        let population =
            Population::new(plan).map_err(|fault| PlayError::Rejected(fault.to_string()))?;
        Ok(Self {
            population,
            pipeline: Pipeline::without_history(),
        })
    }

    /// The time of the next events.
    pub fn due(&self) -> Timestamp {
        timestamp(self.population.due())
    }

    pub fn report(&self) -> &Report {
        &self.population.report
    }

    /// The next events, up to and including those at `until`, as JSON Lines. `None` when there are
    /// no more. Follow-ups are left out, since whatever reads the lines adds them.
    pub fn lines(&mut self, until: Timestamp) -> Result<Option<Vec<u8>>, PlayError> {
        let mut events = self.play(until)?;
        events.retain(|event| !is_follow_up(event));
        Ok((!events.is_empty()).then(|| json_lines(&events)))
    }

    /// The state of every player, and then of every town.
    pub(crate) fn states(&self) -> impl Iterator<Item = Value> {
        self.pipeline.services.states()
    }

    /// The next events, each with its follow-ups after it.
    pub(crate) fn play(&mut self, until: Timestamp) -> Result<Vec<Event>, PlayError> {
        let mut played = Vec::new();
        let mut outputs = Vec::new();
        while played.len() < BATCH_EVENTS && self.due() <= until {
            if self.population.env.link.unsent.is_empty() {
                self.population.step();
            }
            while played.len() < BATCH_EVENTS
                && let Some(event) = self.population.env.link.unsent.pop_front()
            {
                let verdict = self.pipeline.submit(event.clone(), &mut outputs);
                if let Verdict::Rejected(rejection) =
                    verdict.map_err(|impossible| PlayError::Rejected(impossible.0))?
                {
                    return Err(PlayError::Rejected(rejection.to_string()));
                }
                played.push(event);
                for output in outputs.drain(..) {
                    match output {
                        Output::Derived(result) => self.population.observe(&result),
                        Output::FollowUp(follow_up) => played.push(follow_up),
                        Output::Strike(_) => {}
                    }
                }
            }
        }
        Ok(played)
    }
}

pub(crate) fn is_follow_up(event: &Event) -> bool {
    matches!(event.body, Input::FollowUpArrived(_))
}
