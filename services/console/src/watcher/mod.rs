//! Acts on the view `alerts`: counts them for Prometheus, sends them to the webhook, and pauses keys.
//!
//! Every console runs one. They share the webhook's queue, and a pause has the same order id in each.

mod connection;
mod delivery;
mod health;
mod metrics;
mod pause;
mod recent;
mod webhook;

pub use webhook::Webhook;

use std::{
    convert::Infallible,
    time::{Duration, Instant, SystemTime},
};

use anyhow::Result;
use tokio::{sync::Notify, time::sleep};
use tollgate_events::{Id, Map};
use tollgate_support::alerts::AlertKind;

use self::{
    connection::Connection, health::Health, metrics::METRICS, pause::Pauser, recent::Recent,
};
use crate::state::Console;

/// The wait between looks doubles from the first to the second while nothing is projected.
const BUSY_DELAY: Duration = Duration::from_secs(1);
const IDLE_DELAY: Duration = Duration::from_secs(8);
/// It rests this many times as long as a look took, up to a minute, so that many worlds do not make it a load.
const REST_FACTOR: u32 = 10;
const MAX_REST: Duration = Duration::from_secs(60);
const WORLDS_PER_QUERY: usize = 100;

struct Watcher<'a> {
    connection: Connection,
    /// What wakes the sender, if there is a webhook.
    sender: Option<&'a Notify>,
    started_at: SystemTime,
    pauser: Pauser,
    /// As it was at the last look that left nothing undone.
    progress: Option<String>,
    worlds: Map<Id, Seen>,
}

#[derive(Default)]
struct Seen {
    /// `None` while something is left to do, so that the world is looked at again.
    inputs: Option<u64>,
    open: Vec<AlertKind>,
}

impl Console {
    /// It never ends, and waits out any failure of Postgres, the gateway or the receiver.
    pub async fn watch_alerts(&self, database_url: &str, webhook: Option<Webhook>) -> Infallible {
        let wake = Notify::new();
        let watcher = Watcher {
            connection: Connection::new(database_url, webhook.is_some()),
            sender: webhook.is_some().then_some(&wake),
            started_at: SystemTime::now(),
            pauser: Pauser::new(self.gateway.clone()),
            progress: None,
            worlds: Map::default(),
        };
        let Some(webhook) = &webhook else {
            return watcher.run().await;
        };
        tokio::select! {
            never = watcher.run() => never,
            never = delivery::run(database_url, webhook, &wake) => never,
        }
    }
}

impl Watcher<'_> {
    async fn run(mut self) -> Infallible {
        let mut health = Health::of("read");
        let mut delay = BUSY_DELAY;
        loop {
            let began = Instant::now();
            delay = match health.note(self.look().await) {
                Some(true) => (began.elapsed() * REST_FACTOR).clamp(BUSY_DELAY, MAX_REST),
                _ => (delay * 2).min(IDLE_DELAY),
            };
            sleep(delay).await;
        }
    }

    /// Gives whether anything had been projected since the last look.
    async fn look(&mut self) -> Result<bool> {
        let progress = recent::progress(&mut self.connection).await?;
        if progress == self.progress {
            return Ok(false);
        }
        if self.sender.is_some() {
            // Each time, since the database may have been replaced by an empty one.
            delivery::begin(&mut self.connection, self.started_at).await?;
        }
        let inputs = recent::inputs_by_world(&mut self.connection).await?;
        self.worlds.retain(|world, _| inputs.contains_key(world));
        let changed = Vec::from_iter(inputs.keys().filter(|world| {
            let seen = self.worlds.get(*world);
            seen.and_then(|seen| seen.inputs) != Some(inputs[*world])
        }));
        let mut unpaused = Vec::new();
        for worlds in changed.chunks(WORLDS_PER_QUERY) {
            let found = recent::alerts(&mut self.connection, worlds).await?;
            self.queue(&found).await?;
            for &world in worlds {
                let seen = Seen {
                    inputs: Some(inputs[world]),
                    open: Vec::new(),
                };
                self.worlds.insert(world.clone(), seen);
            }
            for recent in found.into_iter().filter(|recent| !recent.alert.closed) {
                let seen = self.worlds.entry(recent.alert.world.clone()).or_default();
                seen.open.push(recent.alert.kind);
                if recent.needs_pause && !self.pauser.is_moot(&recent.alert) {
                    seen.inputs = None;
                    unpaused.push(recent.alert);
                }
            }
        }
        self.count_open();
        // A pause that is stored is itself projected, and so leads to the next look.
        let is_done = self.pauser.pause_for(&unpaused).await;
        self.progress = progress.filter(|_| is_done);
        Ok(is_done)
    }

    async fn queue(&mut self, found: &[Recent]) -> Result<()> {
        let Some(sender) = self.sender else {
            return Ok(());
        };
        let unsent = Vec::from_iter(found.iter().filter(|recent| recent.is_unsent));
        if !unsent.is_empty() {
            delivery::enqueue(&mut self.connection, &unsent).await?;
        }
        // Also for what another console has queued, which may die before it is delivered.
        if !found.is_empty() {
            sender.notify_one();
        }
        Ok(())
    }

    fn count_open(&self) {
        for &kind in AlertKind::ALL {
            let open = self.worlds.values().flat_map(|seen| &seen.open);
            METRICS.set_open(kind, open.filter(|open| **open == kind).count());
        }
    }
}
