use std::time::Duration;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tollgate_events::{Id, Service, derived::BareDerived, input::Record};

use crate::{decision::Impossible, follow_ups::FollowUps};

/// The skeleton that the service loop runs: the state of one service for one partition.
pub trait Decider: Default + Serialize + DeserializeOwned + Send + 'static {
    const SERVICE: Service;
    /// The service whose upstream this one needs, and so can never run ahead of.
    const UPSTREAM: Option<Service> = None;
    /// After inputs that caused nothing, how long it may let more gather. Only for one that no service waits for.
    const IDLE_DELAY: Option<Duration> = None;

    type Query: DeserializeOwned;

    /// Whether an input of this type can cause or change anything. The others are not even parsed.
    fn reads(_type_name: &str) -> bool {
        true
    }

    /// Makes it quicker to take these next, and changes nothing.
    fn prefetch(&self, _inputs: &[Record]) {}

    /// What `input` causes. The same state, input and upstream always give the same events.
    fn decide(
        &self,
        input: &Record,
        upstream: &[BareDerived],
    ) -> Result<Vec<BareDerived>, Impossible>;

    /// Folds `input` and the events recorded for it, which may have been decided by another build.
    fn evolve(&mut self, input: &Record, recorded: &[BareDerived]) -> Result<(), Impossible>;

    /// Answers a state read. The error says what does not exist.
    fn answer(&self, query: &Self::Query) -> Result<Value, String>;

    /// `None` for a service that raises none.
    fn follow_ups(&self) -> Option<&FollowUps> {
        None
    }

    /// Counts its state afresh, for the audit. Gives each fault in words, with its world.
    fn faults(&self) -> Vec<(Id, String)> {
        self.follow_ups()
            .into_iter()
            .flat_map(FollowUps::faults)
            .collect()
    }

    /// Decides, and folds the decision.
    fn take(
        &mut self,
        input: &Record,
        upstream: &[BareDerived],
    ) -> Result<Vec<BareDerived>, Impossible> {
        let events = self.decide(input, upstream)?;
        for event in &events {
            let declaration = event.body.declaration();
            debug_assert!(
                declaration.owners.contains(&Self::SERVICE.as_owner()),
                "{declaration:?}"
            );
            debug_assert!(
                declaration.scope.allows(event.player.is_some()),
                "{declaration:?}"
            );
        }
        self.evolve(input, &events)?;
        Ok(events)
    }
}
