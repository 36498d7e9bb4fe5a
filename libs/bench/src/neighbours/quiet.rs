//! The quiet world: one action every 20 ms, on a fixed schedule. Each wait counts from the time when
//! its action was due, so a stall shows in full.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::{Context, Error, Result, ensure};
use serde_json::json;
use tokio::{
    sync::{Semaphore, oneshot},
    task::JoinSet,
    time::{Instant, sleep, sleep_until, timeout},
};
use tollgate_client::Gateway;
use tollgate_events::{Timestamp, derived::DerivedBody};
use tollgate_log::Partition;
use tollgate_projections::Database;

use super::world::{World, mining};
use crate::{harness::Harness, workload::START};

pub(super) const WORLD: &str = "quiet";
const GAP: Duration = Duration::from_millis(20);
const PLAYERS: u32 = 50;
/// Without a limit, a long stall would open thousands of connections, and be a load of its own.
const MAX_IN_FLIGHT: usize = 64;
const SQL_POLL_INTERVAL: Duration = Duration::from_millis(50);
/// For one payout, and for SQL to catch up at the end.
const TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Quiet {
    pub partition: Partition,
    token: String,
    gateway: Gateway,
    /// A connection of its own, so that its queries wait for none of a load's.
    database: Arc<Database>,
    sent: u32,
}

/// How one stretch of play went.
pub(super) struct Waits {
    /// Of each action, in rising order. There is at least one.
    pub payouts: Vec<Duration>,
    pub latest_sql: Duration,
    /// Why an action was not paid, or never showed in SQL.
    pub fault: Option<Error>,
}

/// One stretch of play. Actions are numbered from 1 over the world's whole life.
struct Play {
    gateway: Gateway,
    database: Arc<Database>,
    started: Instant,
    first: u32,
    last_sent: AtomicU32,
    has_ended: AtomicBool,
}

impl Quiet {
    pub(super) async fn create(harness: &Harness<'_>, token: String) -> Result<Self> {
        let gateway = Gateway::new(&harness.settings.url, &token)?;
        let mut world = World::create(harness, gateway.clone(), WORLD, json!({})).await?;
        (0..PLAYERS).for_each(|player| world.add_miner(player));
        world.publish().await?;
        Ok(Self {
            partition: world.partition()?,
            token,
            gateway,
            database: Arc::new(Database::connect(&harness.settings.database_url).await?),
            sent: 0,
        })
    }

    pub(super) fn use_gateway(&mut self, url: &str) -> Result<()> {
        self.gateway = Gateway::new(url, &self.token)?;
        Ok(())
    }

    /// The play has a task of its own, so that `work` does not hold it up by keeping a thread busy.
    pub(super) async fn play_during<T>(
        &mut self,
        work: impl Future<Output = T>,
    ) -> Result<(T, Waits)> {
        let play = Play {
            gateway: self.gateway.clone(),
            database: self.database.clone(),
            started: Instant::now(),
            first: self.sent + 1,
            last_sent: self.sent.into(),
            has_ended: false.into(),
        };
        let (stop, stopped) = oneshot::channel();
        let playing = tokio::spawn(play.run(stopped));
        let done = work.await;
        drop(stop);
        let waits = playing.await?;
        self.sent += waits.payouts.len() as u32;
        Ok((done, waits))
    }
}

impl Play {
    async fn run(self, stopped: oneshot::Receiver<()>) -> Waits {
        let mut latest_sql = Duration::ZERO;
        let (answers, shown) = tokio::join!(self.send(stopped), self.watch_sql(&mut latest_sql));
        let (mut payouts, paid): (Vec<_>, Vec<_>) = answers.into_iter().unzip();
        payouts.sort_unstable();
        Waits {
            payouts,
            latest_sql,
            fault: paid.into_iter().chain([shown]).find_map(Result::err),
        }
    }

    fn due(&self, action: u32) -> Instant {
        self.started + GAP * (action - self.first)
    }

    async fn send(&self, mut stopped: oneshot::Receiver<()>) -> Vec<(Duration, Result<()>)> {
        let in_flight = Arc::new(Semaphore::new(MAX_IN_FLIGHT));
        let mut requests = JoinSet::new();
        for action in self.first.. {
            let due = self.due(action);
            let gateway = self.gateway.clone();
            let in_flight = in_flight.clone();
            let paying = async move {
                let _permit = in_flight.acquire().await?;
                pay(&gateway, action).await
            };
            requests.spawn(async move {
                let paid = timeout(TIMEOUT, paying).await;
                let paid = paid.with_context(|| format!("no payout in {} s", TIMEOUT.as_secs()));
                (due.elapsed(), paid.flatten())
            });
            self.last_sent.store(action, Relaxed);
            tokio::select! {
                biased;
                () = sleep_until(self.due(action + 1)) => {}
                _ = &mut stopped => break,
            }
        }
        let answers = requests.join_all().await;
        self.has_ended.store(true, Relaxed);
        answers
    }

    /// Keeps in `latest` the longest that an action took to show in SQL, until all are there.
    async fn watch_sql(&self, latest: &mut Duration) -> Result<()> {
        let mut awaited = self.first;
        let mut ended_at = None;
        loop {
            let shown = self.last_in_sql().await?;
            let last_sent = self.last_sent.load(Relaxed);
            if awaited <= last_sent {
                *latest = self.due(awaited).elapsed().max(*latest);
            }
            awaited = awaited.max(shown + 1);
            if self.has_ended.load(Relaxed) {
                let receipts = self.number("count(*)", "payouts").await?;
                if receipts == i64::from(last_sent) && awaited > last_sent {
                    return Ok(());
                }
                ensure!(
                    ended_at.get_or_insert_with(Instant::now).elapsed() < TIMEOUT,
                    "SQL has {receipts} of its receipts, not {last_sent}"
                );
            }
            sleep(SQL_POLL_INTERVAL).await;
        }
    }

    /// An action's `at` tells its number, and the players' rows stay few however long the play is.
    async fn last_in_sql(&self) -> Result<u32> {
        let seen = "(extract(epoch FROM max(last_seen)) * 1000000)::bigint";
        let micros = self.number(seen, "players").await? - START.micros();
        Ok((micros / GAP.as_micros() as i64).try_into()?)
    }

    async fn number(&self, expression: &str, view: &str) -> Result<i64> {
        let query = format!("SELECT {expression} FROM tollgate.{view} WHERE world = $1");
        let row = self.database.client.query_one(&query, &[&WORLD]).await?;
        Ok(row.try_get(0)?)
    }
}

async fn pay(gateway: &Gateway, action: u32) -> Result<()> {
    let at = Timestamp::from_micros(START.micros() + (GAP * action).as_micros() as i64);
    let mut event = mining(action % PLAYERS, action);
    event["id"] = format!("action-{action}").into();
    event["world"] = WORLD.into();
    event["at"] = at.to_string().into();
    let replies = gateway.send_and_wait(event.to_string().into()).await?;
    let mut caused = replies.iter().flat_map(|reply| &reply.events);
    ensure!(
        caused.any(|event| matches!(event.body, DerivedBody::PayoutIssued(_))),
        "an action was not paid: {replies:?}"
    );
    Ok(())
}
