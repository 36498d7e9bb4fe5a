//! `wait`: what each event caused, read from the services' logs. A duplicate is told what the original caused.

use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;
use tollgate_decider::follow_ups::Pending;
use tollgate_events::{Id, Service, codes, derived::Derived, input::News, is_default, to_json};
use tollgate_host::results::{Page, RawDerived, ResultLogs};
use tollgate_log::{Halt, LogError, Partition, Unavailable};
use tollgate_protocol::answer::Answer;

use crate::{
    follow_ups, memory::Reservation, problem::Problem, results, schemas::events::Outgoing,
    state::Gateway,
};

/// A reply reserves its memory in steps of this.
const RESERVE_BYTES: usize = 16 * 1024;
/// Nothing marks a clock's last strike, so in a world that then fell silent the search for more ends after this
/// much of other worlds.
const MAX_GAP_COMMITS: u64 = 10_000;
const MAX_GAP_INPUTS: u64 = 1_000_000;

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

/// An event's result. Only a request with `wait` gets `outcome` and `events`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "EventResult")]
pub(super) struct AwaitedResult {
    #[serde(flatten)]
    pub answer: Answer,
    /// A rejected event has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[schemars(with = "Vec<Outgoing>", skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Box<RawValue>>,
    /// The reply had no room for the rest of `events`, or a follow-up is yet to be stored. The feed has them.
    #[serde(skip_serializing_if = "is_default")]
    truncated: bool,
}

/// Where a stored event is in its partition's input log, and in its request.
pub(super) struct Location {
    pub partition: Partition,
    pub position: u64,
    pub index: usize,
    pub concerns_town: bool,
    /// For a `clock.advanced`, its world.
    pub advances: Option<Id>,
    /// All of its strikes are at or before this position.
    pub tip: u64,
}

/// Fills one reply. It reads only the entries of the request's own events.
struct Collector<'a> {
    result_logs: &'a ResultLogs,
    /// The last that was read of each of [`Service::ALL`], with the position that it was read for.
    pages: [Option<(u64, Page)>; 3],
    bytes_left: usize,
    /// The request's bytes and the reply's so far.
    bytes_held: usize,
    reservation: &'a mut Reservation,
    /// The follow-ups whose results are yet to be added, each with its event's place in the request.
    raised: Vec<(usize, Pending)>,
}

pub(super) async fn for_results(
    gateway: &Gateway,
    answers: impl Iterator<Item = Answer>,
    mut locations: Vec<Location>,
    max_bytes: usize,
    reservation: &mut Reservation,
) -> Result<Vec<AwaitedResult>, Problem> {
    let mut results: Vec<_> = answers
        .map(|answer| AwaitedResult {
            answer,
            outcome: None,
            events: Vec::new(),
            truncated: false,
        })
        .collect();
    let mut collector = Collector {
        result_logs: &gateway.result_logs,
        raised: Vec::new(),
        pages: Default::default(),
        bytes_left: max_bytes,
        bytes_held: reservation.bytes(),
        reservation,
    };
    locations.sort_by_key(|location| (location.partition, location.position));
    for locations in locations.chunk_by(|one, other| one.partition == other.partition) {
        collector.pages = Default::default();
        for location in locations {
            let result = &mut results[location.index];
            result.outcome = Some(Outcome::Applied);
            collector.add(location, location.position, result).await?;
            if let Some(world) = &location.advances {
                collector.add_strikes(location, world, result).await?;
            }
        }
        collector
            .add_follow_ups(gateway, locations[0].partition, &mut results)
            .await?;
    }
    Ok(results)
}

impl Collector<'_> {
    /// Adds what the follow-ups caused, and then what those raised in turn.
    async fn add_follow_ups(
        &mut self,
        gateway: &Gateway,
        partition: Partition,
        results: &mut [AwaitedResult],
    ) -> Result<(), Problem> {
        while !self.raised.is_empty() {
            let (indexes, raised): (Vec<_>, Vec<_>) = self.raised.drain(..).unzip();
            let positions = follow_ups::locate(gateway, partition, &raised).await?;
            for ((index, follow_up), position) in indexes.into_iter().zip(raised).zip(positions) {
                let result = &mut results[index];
                let Some(position) = position else {
                    result.truncated = true;
                    continue;
                };
                let location = Location {
                    partition,
                    position,
                    index,
                    concerns_town: matches!(
                        follow_up.data().news,
                        News::Donation { .. } | News::Meal { .. }
                    ),
                    advances: None,
                    tip: position,
                };
                let outcome = result.outcome;
                self.add(&location, position, result).await?;
                // A reward that cannot be given does not undo what earned it.
                result.outcome = outcome;
            }
        }
        Ok(())
    }

    /// Adds what the input at `position` caused, in the order that `eval` gives.
    async fn add(
        &mut self,
        location: &Location,
        position: u64,
        result: &mut AwaitedResult,
    ) -> Result<(), Problem> {
        // A town service that is away must not hold up a payout.
        let services = (self.pages.iter_mut().zip(Service::ALL.iter().copied()))
            .filter(|(_, service)| location.concerns_town || *service != Service::Town);
        let mut fetches = Vec::new();
        for (held, service) in services {
            fetches.push(page_for(
                self.result_logs,
                held,
                location.partition,
                service,
                position,
            ));
        }
        let is_own = position == location.position;
        for (page, service) in try_join_all(fetches).await?.into_iter().zip(Service::ALL) {
            for entry in page.caused_by(position) {
                // Without this, a long reply would keep other tasks off this thread.
                tokio::task::consume_budget().await;
                let entry = page.entry(entry).await?;
                if is_own && !entry.is_derived() {
                    continue;
                }
                result.note_outcome(&entry);
                if entry.type_name() == b"follow_up.raised" {
                    let event =
                        Derived::parse(&entry.json()?).map_err(|fault| Halt(fault.to_string()))?;
                    self.raised.extend(
                        Pending::raised_by(*service, event).map(|raised| (location.index, raised)),
                    );
                }
                self.push(&entry, result).await?;
                if result.truncated && !is_own {
                    return Ok(());
                }
            }
        }
        tokio::task::consume_budget().await;
        Ok(())
    }

    /// Adds the strikes that follow a `clock.advanced`. Only other worlds' inputs come between them.
    async fn add_strikes(
        &mut self,
        location: &Location,
        world: &Id,
        result: &mut AwaitedResult,
    ) -> Result<(), Problem> {
        let world = to_json(world);
        let mut from = location.position;
        let mut advance = None;
        let mut has_hours_left = false;
        let mut last_found = (from, 0);
        while from <= location.tip && !result.truncated {
            let held = &mut self.pages[0];
            let page = page_for(
                self.result_logs,
                held,
                location.partition,
                Service::Progression,
                from,
            )
            .await?;
            let Some((position, input)) = page.next_input(from, &world)? else {
                from = page.to().input.position + 1;
                if from - last_found.0 > MAX_GAP_INPUTS
                    || page.to().own.seq - last_found.1 > MAX_GAP_COMMITS
                {
                    result.truncated = has_hours_left;
                    break;
                }
                tokio::task::consume_budget().await;
                continue;
            };
            from = position + 1;
            last_found = (position, page.to().own.seq);
            match (&advance, &input.cause) {
                (None, _) => advance = Some(input),
                (Some(_), None) => break,
                (Some(advance), Some(cause)) if *cause == advance.id => {
                    has_hours_left = input.at.plus_s(3600) <= advance.at;
                    self.add(location, position, result).await?;
                }
                // A book that was scheduled for an hour in between.
                (Some(_), Some(_)) => {}
            }
        }
        Ok(())
    }

    async fn push(
        &mut self,
        entry: &RawDerived,
        result: &mut AwaitedResult,
    ) -> Result<(), Problem> {
        let json = (self.bytes_left > 0).then(|| entry.json()).transpose()?;
        let Some(json) = json.filter(|json| json.len() < self.bytes_left) else {
            result.truncated = true;
            self.bytes_left = 0;
            return Ok(());
        };
        self.bytes_left -= json.len() + 1;
        self.bytes_held += json.len() + 1;
        let bytes = self.bytes_held.next_multiple_of(RESERVE_BYTES);
        self.reservation.grow_to(bytes).await?;
        let json = RawValue::from_string(json).map_err(|error| Halt(error.to_string()))?;
        result.events.push(json);
        Ok(())
    }
}

/// `held` is the page that was last given, and the position that it was given for.
async fn page_for(
    result_logs: &ResultLogs,
    held: &mut Option<(u64, Page)>,
    partition: Partition,
    service: Service,
    position: u64,
) -> Result<Page, LogError> {
    if let Some((first, page)) = held
        && (*first..=page.to().input.position).contains(&position)
    {
        return Ok(page.clone());
    }
    let page = results::page_for(result_logs, partition, service, position).await?;
    let page = page.ok_or_else(|| {
        Unavailable(format!(
            "the events are stored, but the {service} service has not answered them yet"
        ))
    })?;
    *held = Some((position, page.clone()));
    Ok(page)
}

impl AwaitedResult {
    fn note_outcome(&mut self, entry: &RawDerived) {
        self.outcome = match (entry.type_name(), self.outcome) {
            (b"request.refused", _) => Some(Outcome::Refused),
            (b"payout.skipped", Some(Outcome::Applied)) => Some(Outcome::Skipped),
            (_, outcome) => outcome,
        };
    }
}
