//! `wait`: what each event caused, read from the services' logs. A duplicate is told what the original caused.

use std::sync::Arc;

use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;
use tollgate_events::{Service, codes, is_default};
use tollgate_host::results::{Page, RawDerived, ResultLogs};
use tollgate_log::{Halt, LogError, Partition, Unavailable};
use tollgate_protocol::answer::Answer;

use crate::{problem::Problem, results, schemas::events::Outgoing};

codes! {
    #[derive(JsonSchema)]
    pub enum Outcome {
        /// The rules took it.
        Applied = "applied",
        /// An action that earned nothing: see its `payout.skipped`.
        Skipped = "skipped",
        /// The rules turned it down: see its `request.refused`.
        Refused = "refused",
    }
}

/// An event's result with what it caused, for a request with `wait`.
#[derive(Serialize, JsonSchema)]
pub(super) struct AwaitedResult {
    #[serde(flatten)]
    pub answer: Answer,
    /// A rejected event has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<Outcome>,
    #[schemars(with = "Vec<Outgoing>")]
    events: Vec<Box<RawValue>>,
    /// The reply had no room for the rest of `events`. The feed has them.
    #[serde(skip_serializing_if = "is_default")]
    truncated: bool,
}

/// Where a stored event is in its partition's input log, and in its request.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Location {
    pub partition: Partition,
    pub position: u64,
    pub index: usize,
    pub concerns_town: bool,
}

pub(super) async fn for_results(
    result_logs: &ResultLogs,
    answers: impl Iterator<Item = Answer>,
    mut locations: Vec<Location>,
    mut bytes_left: usize,
) -> Result<Vec<AwaitedResult>, Problem> {
    let mut results: Vec<_> = answers
        .map(|answer| AwaitedResult {
            answer,
            outcome: None,
            events: Vec::new(),
            truncated: false,
        })
        .collect();
    locations.sort_unstable();
    for locations in locations.chunk_by(|one, other| one.partition == other.partition) {
        let mut pages = Vec::<Arc<Page>>::new();
        for location in locations {
            // A town service that is away must not hold up a payout.
            let services = Service::ALL
                .iter()
                .filter(|service| location.concerns_town || **service != Service::Town);
            let fetches = services.enumerate().map(|(index, service)| {
                let held = pages
                    .get(index)
                    .filter(|page| page.to.input.position >= location.position)
                    .cloned();
                async move {
                    match held {
                        Some(page) => Ok(page),
                        None => page_for(result_logs, *service, location).await,
                    }
                }
            });
            let found = try_join_all(fetches).await?;
            results[location.index].add(caused_by(location.position, &found), &mut bytes_left)?;
            pages.splice(..found.len().min(pages.len()), found);
            // Without this, a long request would keep other tasks off this thread.
            tokio::task::consume_budget().await;
        }
    }
    Ok(results)
}

async fn page_for(
    result_logs: &ResultLogs,
    service: Service,
    location: &Location,
) -> Result<Arc<Page>, LogError> {
    let page =
        results::page_for(result_logs, location.partition, service, location.position).await?;
    page.ok_or_else(|| {
        let cause =
            format!("the events are stored, but the {service} service has not answered them yet");
        Unavailable(cause).into()
    })
}

/// In the order that `eval` gives. `pages` are in the order of [`Service::ALL`].
fn caused_by(position: u64, pages: &[Arc<Page>]) -> Vec<&RawDerived> {
    // The strikes that a `clock.advanced` brings come straight after it, in the same commit.
    let mut last = position;
    for strike in pages
        .iter()
        .take(1)
        .flat_map(|page| page.caused_by(position + 1..=u64::MAX))
    {
        if strike.input > last + 1 || (strike.input > last && !strike.is_strike_with_cause()) {
            break;
        }
        last = strike.input;
    }
    let mut entries: Vec<_> = pages
        .iter()
        .flat_map(|page| page.caused_by(position..=last))
        .collect();
    entries.retain(|entry| entry.input != position || entry.is_derived());
    entries.sort_by_key(|entry| entry.input);
    entries
}

impl AwaitedResult {
    fn add(&mut self, entries: Vec<&RawDerived>, bytes_left: &mut usize) -> Result<(), Halt> {
        let has = |type_name: &str| {
            entries
                .iter()
                .any(|entry| entry.type_name() == type_name.as_bytes())
        };
        self.outcome = Some(match (has("request.refused"), has("payout.skipped")) {
            (true, _) => Outcome::Refused,
            (_, true) => Outcome::Skipped,
            _ => Outcome::Applied,
        });
        for entry in entries {
            let json = (*bytes_left > 0).then(|| entry.json()).transpose()?;
            let Some(json) = json.filter(|json| json.len() < *bytes_left) else {
                self.truncated = true;
                *bytes_left = 0;
                break;
            };
            *bytes_left -= json.len() + 1;
            self.events
                .push(RawValue::from_string(json.into()).map_err(|error| Halt(error.to_string()))?);
        }
        Ok(())
    }
}
