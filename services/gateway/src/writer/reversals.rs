//! Checks a request's reversals against the logs, and finds what each undoes.

use tollgate_engine::{
    admission::{Admission, Finder},
    reversal,
};
use tollgate_events::{
    Id, Map, Service, Set,
    input::{Part, Reversal},
    to_json,
};
use tollgate_host::results::{Page, RawDerived};
use tollgate_log::{LogError, Unavailable};
use uuid::Uuid;

use super::{WriteJob, look_up::LookUps};
use crate::results;

/// Those whose results a reversal can undo, in the order that they answer.
const SERVICES: [Service; 2] = [Service::Progression, Service::Payout];

/// Parsing every result of a long history would outlast the request, so further back than this many inputs only the
/// named players' are read. There, an `of` with the wrong player is unknown, and not a mismatch.
const READ_WHOLE: u64 = 200_000;

/// The reversals of one job that can be resolved now.
pub(super) struct Reversals {
    by_id: Vec<Order>,
    finder: Finder,
    /// These name a derived event, which no index has.
    by_result: Vec<Order>,
    /// How far the input log reaches.
    tip: u64,
}

struct Order {
    /// Its place among the job's unsettled candidates.
    place: usize,
    world: Id,
    reversal: Reversal,
    /// Whether what it names may yet be caused by an earlier event of the same request.
    may_be_early: bool,
}

/// An input's position, and its id.
type Named = (u64, Id);

impl Reversals {
    pub(super) fn of(admission: &Admission, job: &WriteJob) -> Self {
        let mut by_id = Vec::new();
        let mut by_result = Vec::new();
        let mut earlier = Set::default();
        let mut may_be_early = false;
        for (place, candidate) in job.unsettled().iter().enumerate() {
            let event = candidate.event();
            match event.body.reversal() {
                Some(reversal) if candidate.is_unresolved() => {
                    let order = Order {
                        place,
                        world: event.world.clone(),
                        reversal: reversal.clone(),
                        may_be_early,
                    };
                    match &reversal.event {
                        // Its turn comes again once that event is stored.
                        Some(id) if earlier.contains(&(&event.world, id)) => {}
                        Some(_) => by_id.push(order),
                        None => by_result.push(order),
                    }
                }
                Some(_) => {}
                None => may_be_early = true,
            }
            earlier.insert((&event.world, &event.id));
        }
        let ids =
            (by_id.iter()).filter_map(|order| Some((&order.world, order.reversal.event.as_ref()?)));
        Self {
            finder: admission.finder(ids),
            by_id,
            by_result,
            tip: admission.position(),
        }
    }

    pub(super) async fn resolve(
        mut self,
        look_ups: &LookUps,
        job: &mut WriteJob,
    ) -> Result<(), LogError> {
        while let Some(search) = self.finder.next_search() {
            look_ups.search(search, job).await?;
        }
        let mut orders = Vec::new();
        for (order, position) in self.by_id.into_iter().zip(self.finder.into_positions()) {
            orders.push((position.zip(order.reversal.event.clone()), order));
        }
        let causes = scan(look_ups, job, &self.by_result, self.tip).await?;
        job.scanned = self.tip;
        for order in self.by_result {
            let result = (order.reversal.of.as_ref()).map(|of| (order.world.clone(), of.event));
            match result.and_then(|result| causes.get(&result)) {
                None if order.may_be_early => {}
                named => orders.push((named.cloned(), order)),
            }
        }
        orders.sort_by_key(|(named, _)| named.as_ref().map(|(position, _)| *position));
        let mut results = Results::default();
        for (named, order) in orders {
            let found = match named {
                Some((position, id)) => {
                    let parts = results.parts(look_ups, job, position, &id).await?;
                    reversal::select(&order.reversal, &id, parts.to_vec())
                }
                None => Err(reversal::unknown(&order.reversal)),
            };
            job.unsettled_mut()[order.place].resolve(found);
        }
        Ok(())
    }
}

/// Reads the results of inputs that are asked for in order.
#[derive(Default)]
struct Results {
    /// The last that was read of each of [`SERVICES`].
    pages: [Option<Page>; 2],
    /// Of the last input. A night's fines are all one input's.
    parts: (u64, Vec<Part>),
}

impl Results {
    async fn parts(
        &mut self,
        look_ups: &LookUps,
        job: &WriteJob,
        position: u64,
        input: &Id,
    ) -> Result<&[Part], LogError> {
        if self.parts.0 != position {
            let mut caused = Vec::new();
            for (service, held) in SERVICES.into_iter().zip(&mut self.pages) {
                let page = match held.take_if(|page| page.to().input.position >= position) {
                    Some(page) => page,
                    None => {
                        look_ups.charge(job, 1);
                        page_for(look_ups, service, position).await?
                    }
                };
                for entry in page.caused_by(position) {
                    caused.extend(page.entry(entry).await?.restore()?.1);
                    tokio::task::consume_budget().await;
                }
                *held = Some(page);
            }
            self.parts = (position, reversal::parts(input, &caused));
        }
        Ok(&self.parts.1)
    }
}

/// Finds the input that caused each derived event that `orders` name, among those that the job has not yet searched.
async fn scan(
    look_ups: &LookUps,
    job: &WriteJob,
    orders: &[Order],
    tip: u64,
) -> Result<Map<(Id, Uuid), Named>, LogError> {
    let named =
        || (orders.iter()).filter_map(|order| Some((&order.world, order.reversal.of.as_ref()?)));
    let wanted = Set::from_iter(named().map(|(world, of)| (world.clone(), of.event)));
    let players = Set::from_iter(named().map(|(_, of)| to_json(&of.player).into_bytes()));
    let may_be_named = |entry: &RawDerived| {
        entry.input + READ_WHOLE > tip || entry.player_json().is_some_and(|id| players.contains(id))
    };
    let mut causes = Map::default();
    // Payout's are nearly all that are named.
    for service in SERVICES.into_iter().rev() {
        if causes.len() == wanted.len() || job.scanned == tip {
            break;
        }
        page_for(look_ups, service, tip).await?;
        let log = look_ups
            .shared
            .result_logs
            .of(look_ups.partition, service)
            .await?;
        let mut reader = log.walk(log.mark_before(job.scanned + 1).await?);
        while causes.len() < wanted.len()
            && reader.at().input.position < tip
            && let Some(page) = reader.next().await?
        {
            for entry in 0..page.entry_count() {
                tokio::task::consume_budget().await;
                let entry = page.entry(entry).await?;
                if may_be_named(&entry)
                    && let (input, Some(result)) = entry.restore()?
                {
                    let result = (result.world, result.id);
                    if wanted.contains(&result) {
                        causes.insert(result, (entry.input, input.id));
                    }
                }
            }
            look_ups.charge(job, 1);
            tokio::task::yield_now().await;
        }
    }
    Ok(causes)
}

async fn page_for(look_ups: &LookUps, service: Service, position: u64) -> Result<Page, LogError> {
    let logs = &look_ups.shared.result_logs;
    let page = results::page_for(logs, look_ups.partition, service, position).await?;
    page.ok_or_else(|| {
        let cause = format!(
            "the {service} service has not yet answered the event to reverse; the events before the reversal are stored"
        );
        Unavailable(cause).into()
    })
}
