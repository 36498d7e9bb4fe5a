//! The gateway: checks events, removes duplicates and appends to the input log. It is that log's only writer.

mod access;
mod api;
mod blocking;
mod body;
mod cors;
mod deadlines;
mod documents;
mod extract;
mod feed;
mod follow_ups;
mod forks;
mod gzip;
mod keys;
mod memory;
mod partitions;
mod problem;
mod publish;
mod rates;
mod reads;
mod results;
mod routes;
mod schemas;
mod state;
mod status;
mod support;
mod survey;
mod tickets;
mod turns;
mod writer;

pub use documents::documents;
pub use writer::MAX_UNPAID;

use std::{num::NonZeroUsize, sync::Arc};

use tokio::sync::{mpsc, watch};
use tollgate_control::{Control, names::Names, tickets::TicketSigner};
use tollgate_host::{health, results::ResultLogs, subjects};
use tollgate_listener::Listener;
use tollgate_log::{Broker, LogError, Partition};
use tollgate_relay::Relays;

use crate::{memory::MemoryBudget, partitions::Writers, state::Gateway};

pub struct Settings {
    /// Where new worlds may be placed. Empty means anywhere.
    pub partitions: Vec<Partition>,
    /// Becomes the root key's token.
    pub token: Option<String>,
    /// How many of a partition's inputs may wait for the payout service before senders have to.
    pub max_unpaid: u64,
    /// How many of a partition's latest actions have their ids in memory.
    pub recent_ids: NonZeroUsize,
    /// Passes any request on to a console.
    pub console: Option<axum::Router>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Log(#[from] LogError),
    #[error(
        "the gateway has no key to let anyone in with; set TOLLGATE_TOKEN to a long random string"
    )]
    NoKey,
}

/// Serves until `shutdown` resolves and the requests in flight are answered, or until no partition can be trusted.
pub async fn serve(
    broker: Broker,
    listener: Listener,
    settings: Settings,
    shutdown: impl Future<Output = ()> + Send + 'static,
) -> Result<(), Error> {
    let control = Control::open(&broker, &settings.partitions).await?;
    match &settings.token {
        Some(token) => control.set_root_token(token).await?,
        None if !control.keys().is_empty() => {}
        None => return Err(Error::NoKey),
    }
    let names = Names::open_to_write(&broker).await?;
    let (halted, mut halts) = mpsc::unbounded_channel();
    let (stop, stopping) = watch::channel(false);
    let requests = subjects::take_publishes(&broker)
        .await
        .map_err(LogError::from)?;
    let shared = writer::Shared {
        broker: broker.clone(),
        names: names.clone(),
        rates: Arc::default(),
        result_logs: Arc::new(ResultLogs::new(broker.clone())),
        recent_ids: settings.recent_ids,
        max_unpaid: settings.max_unpaid,
    };
    let gateway = Arc::new(Gateway {
        writers: Writers::new(shared.clone(), control.clone(), halted),
        memory: MemoryBudget::default(),
        rates: shared.rates,
        result_logs: shared.result_logs,
        survey: Default::default(),
        relays: Relays::new(control.clone()),
        forks: Default::default(),
        ticket_signer: TicketSigner::new(broker.clone()),
        ticket_feeds: Default::default(),
        stopping,
        placements: settings.partitions,
        console: settings.console,
        broker,
        control,
        names,
    });
    let probing = gateway.broker.probe_writes();
    let hints = follow_ups::hints(&gateway.broker)
        .await
        .map_err(LogError::from)?;
    // Any other partition's writer starts when a request first needs it.
    let following = gateway.control.follow(|partition| {
        if gateway.may_place_in(partition) {
            gateway.writers.start(partition);
            follow_ups::carry_for(&gateway, partition, &hints);
        }
        tokio::spawn(survey::answer_for(gateway.clone(), partition));
    });
    let calls = subjects::share(&gateway.broker, subjects::CALLS.into()).await;
    let calls = calls.map_err(LogError::from)?;
    let router = routes::router(gateway.clone());
    let pages = routes::console_pages(gateway.console.clone());
    let serving = listener.serve(router.clone().merge(pages), async move {
        shutdown.await;
        stop.send_replace(true);
    });
    let mut over_nats = tokio::task::JoinSet::new();
    over_nats.spawn(publish::nats::serve(gateway.clone(), requests));
    over_nats.spawn(support::calls::serve(gateway.clone(), router, calls));
    tokio::select! {
        () = serving => Ok(()),
        halt = following => Err(LogError::from(halt).into()),
        failure = survey::until_unable_to_serve(&gateway, &mut halts) => Err(failure.into()),
        never = survey::keep_current(&gateway) => match never {},
        never = health::notice_stalls(&gateway.broker) => match never {},
        never = gateway.relays.run(&gateway.broker) => match never {},
        never = deadlines::keep(&gateway) => match never {},
        never = probing => match never {},
    }
}

/// The same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
