//! The sims service: folds a partition's inputs and payouts, and publishes what its sims do about
//! them.
//!
//! It writes no log. Every instance arrives at the same events with the same ids, and the gateway
//! keeps one of each.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use tokio::{
    sync::{mpsc, watch},
    time::{MissedTickBehavior, interval, sleep},
};
use tollgate_client::Gateway;
use tollgate_control::for_each_partition;
use tollgate_engine::Economy;
use tollgate_events::{
    Id, Owner, Service,
    diagnose::quote,
    input::{Event, Input},
};
use tollgate_host::{
    health::{self, Progress},
    join::{EVERYTHING, Recorded, halt, inputs},
    metrics::Labels,
    real_time,
    replay::{InputSpan, Replay},
    requests::{self, Query},
    snapshot::{self, Bucket, Snapshots},
};
use tollgate_log::{Broker, Commit, Halt, INPUT_LOG, LogError, MayHalt, Partition, Stream};
use tollgate_protocol::answer::Status;

use crate::{
    field::TICK_S,
    json_lines::json_lines,
    live::{Topic, World},
};

const NAME: &str = "sims";
const BATCH_EVENTS: usize = 2000;
/// A backlog this long means that the service was not running while the sims played, and it is
/// dropped.
const MAX_UNSENT: usize = 100_000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Log(#[from] LogError),
    #[error(transparent)]
    Gateway(#[from] tollgate_client::Error),
}

impl MayHalt for Error {
    fn halt(&self) -> Option<&Halt> {
        match self {
            Self::Log(error) => error.halt(),
            Self::Gateway(_) => None,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Worlds(BTreeMap<Id, World>);

struct SimsService {
    gateway: Gateway,
    worlds: Mutex<Worlds>,
    /// How many inputs have been folded.
    progress: watch::Sender<Progress>,
}

/// Serves `partitions`, or all if there are none, until a log cannot be trusted or the gateway
/// refuses the token.
pub async fn serve(
    broker: &Broker,
    gateway: &Gateway,
    partitions: &[Partition],
) -> Result<(), Error> {
    // Each partition has a task of its own, which must end when this is dropped.
    let (_alive, dropped) = watch::channel(());
    let serve = |partition| {
        let serving = serve_partition(broker.clone(), gateway.clone(), partition);
        let mut dropped = dropped.clone();
        async move {
            tokio::select! {
                ended = serving => ended,
                _ = dropped.changed() => Ok(()),
            }
        }
    };
    for_each_partition(broker, partitions, serve).await
}

async fn serve_partition(
    broker: Broker,
    gateway: Gateway,
    partition: Partition,
) -> Result<(), Error> {
    let mut replay = Replay::open::<Economy>(&broker, partition)
        .await
        .map_err(LogError::from)?;
    let queries = requests::take_queries(&broker, partition, NAME)
        .await
        .map_err(LogError::from)?;
    let progress = health::watch(Labels {
        service: NAME,
        partition,
    });
    let mut snapshots = snapshot::open(&broker, partition, NAME)
        .await
        .map_err(LogError::from)?;
    let (worlds, cursors) = snapshots.load(&mut replay).await?;
    progress.send_modify(|progress| {
        progress.position = cursors.get(INPUT_LOG).map_or(0, |input| input.position)
    });
    let service = SimsService {
        gateway: gateway.with_patience(Duration::MAX),
        worlds: Mutex::new(worlds),
        progress,
    };
    // Nothing is sent before the log is caught up, since most of what the sims do on the way is in
    // it already.
    service.catch_up(&mut replay).await?;
    service.publish_unsent().await?;
    service
        .progress
        .send_modify(|progress| progress.problem = None);
    tokio::select! {
        ended = service.follow(&mut replay, &mut snapshots) => ended,
        ended = service.publish_ticks() => ended,
        () = service.answer(queries) => Ok(()),
    }
}

impl SimsService {
    fn worlds(&self) -> MutexGuard<'_, Worlds> {
        self.worlds.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn catch_up(&self, replay: &mut Replay<Stream>) -> Result<(), LogError> {
        replay.stop_at_tip().await?;
        loop {
            match replay.next_stored(true).await {
                Ok(Some((span, payouts))) => self.fold(&span, payouts)?,
                Ok(None) => return Ok(()),
                Err(LogError::Unavailable(_)) => sleep(Duration::from_millis(200)).await,
                Err(halt) => return Err(halt),
            }
        }
    }

    async fn follow(
        &self,
        replay: &mut Replay<Stream>,
        snapshots: &mut Snapshots<Bucket>,
    ) -> Result<(), Error> {
        loop {
            let (span, payouts) = replay.next(true).await.map_err(LogError::from)?;
            self.fold(&span, payouts).map_err(LogError::from)?;
            self.publish_unsent().await?;
            // A snapshot holds no unsent events, so it is taken only when there are none.
            snapshots.offer(&span.through, &*self.worlds());
        }
    }

    async fn publish_unsent(&self) -> Result<(), Error> {
        let unsent: Vec<_> = self
            .worlds()
            .0
            .values_mut()
            .filter(|world| !world.is_half_forked)
            .flat_map(|world| world.resources.link.unsent.drain(..))
            .collect();
        self.publish(&unsent).await
    }

    fn fold(&self, span: &InputSpan, payouts: Commit) -> Result<(), Halt> {
        self.worlds().fold(&span.inputs, payouts)?;
        self.progress
            .send_modify(|progress| progress.position = span.input_cursor().position);
        Ok(())
    }

    async fn publish_ticks(&self) -> Result<(), Error> {
        let mut ticks = interval(Duration::from_secs(TICK_S as u64));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            ticks.tick().await;
            let due: Vec<_> = self
                .worlds()
                .0
                .values()
                .filter_map(|world| world.tick_event(real_time()))
                .collect();
            self.publish(&due).await?;
        }
    }

    async fn publish(&self, events: &[Event]) -> Result<(), Error> {
        for batch in events.chunks(BATCH_EVENTS) {
            let answers = self.gateway.send(json_lines(batch).into()).await?;
            let mut rejected = answers
                .results
                .iter()
                .filter(|answer| answer.status == Status::Rejected);
            if let Some(first) = rejected.next() {
                let message = first.message.as_deref().unwrap_or_default();
                tracing::warn!(
                    "{} of the sims' events were rejected: {message}",
                    1 + rejected.count()
                );
            }
        }
        Ok(())
    }

    async fn answer(&self, mut queries: mpsc::Receiver<Query>) {
        let mut progress = self.progress.subscribe();
        while let Some(query) = queries.recv().await {
            let is_folded = |folded: &Progress| folded.position >= query.position;
            if progress.wait_for(is_folded).await.is_err() || query.reply.is_closed() {
                continue;
            }
            let asked = serde_json::from_str(&query.body)
                .map_err(|error| format!("no such query: {error}"));
            let answer = asked.and_then(|tollgate_decider::Query::<Topic> { world, topic }| {
                let found = self.worlds().0.get(&world).map(|world| world.view(&topic));
                found.ok_or_else(|| format!("there is no open world {}", quote(&world)))
            });
            // The asker may have given up meanwhile.
            let _ = query.reply.send(answer);
        }
    }
}

impl Worlds {
    fn fold(&mut self, commits: &[Commit], payouts: Commit) -> Result<(), Halt> {
        let has_region_entry =
            |commit: &Commit| memchr::memmem::find(&commit.body, b"\"region.entered\"").is_some();
        if self.0.values().any(|world| world.was_entered) || commits.iter().any(has_region_entry) {
            let mut folded = Ok(());
            Recorded::of(Service::Payout, &[payouts], EVERYTHING)?.join(
                commits,
                EVERYTHING,
                |input, results| {
                    if folded.is_ok()
                        && let Some(world) = self.world_of(&input.event)
                    {
                        folded = world.apply(input, results);
                    }
                },
            )?;
            folded.map_err(halt)?;
        } else {
            // With no sims anywhere, most of the log need not even be parsed.
            for input in inputs(commits, |name| {
                name.starts_with("world.")
                    || Input::sets_rules(name)
                    || Input::declared(name).is_some_and(|input| input.is_for(Owner::Sims))
            }) {
                let (_, input) = input?;
                if let Some(world) = self.world_of(&input.event) {
                    world.apply(&input, &[]).map_err(halt)?;
                }
            }
        }
        for world in self.0.values_mut() {
            let link = &mut world.resources.link;
            if link.unsent.len() > MAX_UNSENT {
                link.drop_backlog();
            }
        }
        Ok(())
    }

    fn world_of(&mut self, event: &Event) -> Option<&mut World> {
        match &event.body {
            Input::WorldCreated(created) => self
                .0
                .insert(event.world.clone(), World::new(event, created)),
            Input::WorldClosed(_) => self.0.remove(&event.world),
            _ => None,
        };
        self.0.get_mut(&event.world)
    }
}
