//! Stores the events that the support desk has made of an order, and waits for what the rules make of them.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use tollgate_engine::admission::Candidate;
use tollgate_events::input::{Event, StaffNote};
use tollgate_protocol::{
    answer::{PartitionPosition, Status},
    key::Key,
};

use super::{check::Publisher, reply::EventResult, wait::Outcome};
use crate::{problem::Problem, state::Gateway};

/// Many times what the events of one call cause.
const MAX_RESULT_BYTES: usize = 32 * 1024 * 1024;

/// What became of one event.
pub(crate) enum Fate {
    Applied,
    /// It had been applied before.
    Repeated,
    Rejected(Why),
    Refused(Why),
}

#[derive(Default, Deserialize)]
pub(crate) struct Why {
    pub reason: String,
    pub message: String,
}

impl Gateway {
    /// The key's caps apply. Which types it may send is for the desk to say.
    pub(crate) async fn publish_for_order(
        &self,
        key: &Arc<Key>,
        note: &StaffNote,
        events: Vec<Event>,
    ) -> Result<(Vec<Fate>, Vec<PartitionPosition>), Problem> {
        let publisher = Publisher {
            key: key.clone(),
            world: None,
            wait_bytes: Some(MAX_RESULT_BYTES),
        };
        self.rates.charge(key, events.len().saturating_sub(1));
        let candidates = events
            .into_iter()
            .map(|event| Ok(Candidate::of_order(event, note.clone())));
        let pending = self
            .queue_checked((1..).zip(candidates).collect(), publisher)
            .await?;
        let mut reservation = self.memory.reservation(&key.name);
        let reply = self.finish_publishing(pending, &mut reservation).await?;
        Ok((reply.results.iter().map(fate_of).collect(), reply.positions))
    }
}

fn fate_of(result: &EventResult) -> Fate {
    let answer = result.answer();
    match result {
        _ if result.is_rejected() => Fate::Rejected(Why {
            reason: answer.reason.clone().unwrap_or_default(),
            message: answer.message.clone().unwrap_or_default(),
        }),
        EventResult::Awaited(awaited) if awaited.outcome == Some(Outcome::Refused) => {
            let events = awaited.events.iter();
            let mut events =
                events.filter_map(|event| serde_json::from_str::<Value>(event.get()).ok());
            let refusal = events.find(|event| event["type"] == "request.refused");
            let why = refusal.and_then(|event| Why::deserialize(&event["data"]).ok());
            Fate::Refused(why.unwrap_or_default())
        }
        _ if answer.status == Status::Duplicate => Fate::Repeated,
        _ => Fate::Applied,
    }
}
