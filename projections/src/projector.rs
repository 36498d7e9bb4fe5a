//! Follows a partition's logs into Postgres.
//!
//! Rows and the cursor go in one transaction, and the cursor is compared and set, so a crash or a second
//! projector can repeat work but never a row. The next batch gathers while the last is being written.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::{Mutex, Notify, watch},
    task::JoinSet,
    time::{Instant, sleep_until, timeout_at},
};
use tokio_postgres::Client;
use tollgate_control::names::Names;
use tollgate_decider::Decider;
use tollgate_events::to_json;
use tollgate_host::{health::Progress, metrics::Labels, replay::Replay, requests};
use tollgate_log::{Broker, COMMIT_BYTES, Cursors, Halt, INPUT_LOG, LogError, Partition, Stream};

use crate::{
    batch::{Batch, MAX_BATCH_BYTES, PlayerBatch, TownBatch},
    database::Database,
    error::Error,
    frozen,
    statistics::Statistics,
    versions::{READ_VERSIONS, Versions},
};

/// How long a batch may go on gathering under load.
const MAX_LINGER: Duration = Duration::from_secs(4);
/// A batch stops gathering when no commit has come for this long.
const IDLE_AFTER: Duration = Duration::from_millis(150);
/// The projector rests this many times as long as its last write took. A small transaction costs nearly as much as a
/// larger one, and the services need the cores more urgently.
const REST_FOR_WORK: u32 = 3;
const MAX_REST: Duration = Duration::from_millis(40);
/// Small commits cost less when several are fetched at once.
const IDLE_DELAY: Duration = Duration::from_millis(15);
const RETRY: Duration = Duration::from_millis(500);

/// The batch that is gathering.
#[derive(Default)]
struct Gathering<B> {
    gathered: Mutex<Gathered<B>>,
    grew: Notify,
    taken: Notify,
}

#[derive(Default)]
struct Gathered<B> {
    batch: B,
    /// `None` while it is empty.
    through: Option<Cursors>,
    /// The size of the commits that went into it.
    bytes: usize,
    /// Whether the latest of them was a large one.
    under_load: bool,
}

impl<B> Gathering<B> {
    /// Commits fill up only while the services are saturated. Throughput then matters more than delay.
    async fn linger(&self) {
        let deadline = Instant::now() + MAX_LINGER;
        let is_worth_it =
            |gathered: &Gathered<B>| gathered.under_load && gathered.bytes < MAX_BATCH_BYTES;
        while is_worth_it(&*self.gathered.lock().await)
            && timeout_at(
                deadline.min(Instant::now() + IDLE_AFTER),
                self.grew.notified(),
            )
            .await
            .is_ok()
        {}
    }
}

/// Runs until a log or the database cannot be trusted. Either may be away for any length of time.
pub async fn run(broker: Broker, database_url: String, partition: Partition) -> Result<(), Error> {
    let players = keep_projecting::<PlayerBatch>(&broker, &database_url, partition);
    tokio::try_join!(
        players,
        keep_projecting::<TownBatch>(&broker, &database_url, partition)
    )
    .map(drop)
}

async fn keep_projecting<B: Batch>(
    broker: &Broker,
    database_url: &str,
    partition: Partition,
) -> Result<(), Error> {
    let progress = requests::report_progress(broker, partition, B::PROJECTOR).await?;
    loop {
        match project::<B>(broker, database_url, partition, &progress).await {
            Ok(()) => tracing::debug!("another projector is ahead; going on from its cursor"),
            Err(error @ (Error::Unusable(_) | Error::Log(LogError::Halt(_)))) => return Err(error),
            Err(error) => {
                let problem = Some(error.to_string());
                if progress.borrow().problem != problem {
                    tracing::warn!("{error}; trying again");
                }
                progress.send_modify(|progress| progress.problem = problem);
            }
        }
        tokio::time::sleep(RETRY).await;
    }
}

/// Goes on from the stored cursor. `Ok` means that another projector has moved it.
async fn project<B: Batch>(
    broker: &Broker,
    database_url: &str,
    partition: Partition,
    progress: &watch::Sender<Progress>,
) -> Result<(), Error> {
    let mut database = Database::connect(database_url).await?;
    frozen::declare_projector(&database).await?;
    let log = B::Follows::SERVICE.as_str();
    let starting = async {
        database.upgrade().await?;
        database.client.batch_execute("SET jit = off").await?;
        load_cursors(&database.client, partition, log).await
    };
    let mut stored = frozen::ending_frozen_sessions(database_url, starting).await?;
    let read_versions = database.client.prepare(READ_VERSIONS).await?;

    let names = Names::open(broker).await?;
    let mut replay = Replay::open::<B::Follows>(broker, partition).await?;
    replay.seek(&stored).await?;
    let gathering = Arc::new(Gathering::<B>::default());
    // Dropping the set ends the task.
    let mut gatherer = JoinSet::new();
    gatherer.spawn(gather(replay, names, gathering.clone()));
    let mut statistics = Statistics::default();
    let mut rested_at = Instant::now();

    loop {
        let cursor = |cursors: &Cursors, log| cursors.get(log).copied().unwrap_or_default();
        progress.send_replace(Progress {
            position: cursor(&stored, INPUT_LOG).position,
            ..Default::default()
        });
        tokio::select! {
            biased;
            Some(ended) = gatherer.join_next() => return Err(ended.unwrap_or_else(|error| Halt(error.to_string()).into())),
            lost = database.lost() => return Err(lost),
            () = gathering.grew.notified() => {}
        }
        sleep_until(rested_at).await;
        gathering.linger().await;
        let Gathered { batch, through, .. } = std::mem::take(&mut *gathering.gathered.lock().await);
        gathering.taken.notify_one();
        let Some(through) = through else { continue };

        let started = Instant::now();
        let transaction = database.client.transaction().await?;
        let advance = "UPDATE tollgate_store.cursors SET seq = $4, cursors = $5::text::jsonb
                       WHERE (partition, log, seq) = ($1, $2, $3)";
        let from = cursor(&stored, log).seq as i64;
        let to = cursor(&through, log).seq as i64;
        let advancing = async {
            transaction
                .execute(
                    advance,
                    &[&i32::from(partition), &log, &from, &to, &to_json(&through)],
                )
                .await
        };
        if frozen::ending_frozen_sessions(database_url, advancing).await? == 0 {
            return Ok(());
        }
        // A newer build may have upgraded the database since this one connected, and come to the same cursor.
        Versions::from_row(&transaction.query_one(&read_versions, &[]).await?)?.refuse_newer()?;
        let events = cursor(&through, log).position - cursor(&stored, log).position;
        if events == 0 && !B::READS_QUIET_INPUTS {
            // Only the cursor changes, and a crash may safely lose that. So this commit need not wait for the disk.
            transaction
                .batch_execute("SET LOCAL synchronous_commit = off")
                .await?;
        }
        batch.write(&transaction, partition).await?;
        transaction.commit().await?;
        Labels {
            service: B::PROJECTOR,
            partition,
        }
        .count_commit(events, started.elapsed());
        rested_at = Instant::now() + MAX_REST.min(started.elapsed() * REST_FOR_WORK);
        let inputs = cursor(&through, INPUT_LOG).position - cursor(&stored, INPUT_LOG).position;
        statistics
            .keep_up_with(events.max(inputs), &database.client)
            .await?;
        stored = through;
    }
}

async fn gather<B: Batch>(
    mut replay: Replay<Stream>,
    names: Names,
    gathering: Arc<Gathering<B>>,
) -> Error {
    loop {
        let (span, output) = match replay.next(B::READS_QUIET_INPUTS).await {
            Ok(next) => next,
            Err(halt) => return halt.into(),
        };
        let mut gathered = gathering.gathered.lock().await;
        let adding = async {
            gathered.batch.add(&span, &output)?;
            gathered.batch.look_up_names(&names).await
        };
        if let Err(error) = adding.await {
            // The batch now holds only a part of a commit, so it must never be written.
            *gathered = Gathered::default();
            return error;
        }
        let bytes = span.bytes() + output.body.len();
        gathered.bytes += bytes;
        let under_load = bytes >= COMMIT_BYTES / 4;
        gathered.under_load = under_load;
        gathered.through = Some(span.through);
        drop(gathered);
        gathering.grew.notify_one();
        if !under_load && replay.is_caught_up() {
            tokio::time::sleep(IDLE_DELAY).await;
        }
        while gathering.gathered.lock().await.bytes >= MAX_BATCH_BYTES {
            gathering.taken.notified().await;
        }
    }
}

async fn load_cursors(client: &Client, partition: Partition, log: &str) -> Result<Cursors, Error> {
    let partition = i32::from(partition);
    let start =
        "INSERT INTO tollgate_store.cursors VALUES ($1, $2, 0, '{}') ON CONFLICT DO NOTHING";
    client.execute(start, &[&partition, &log]).await?;
    let row = client
        .query_one(
            "SELECT cursors::text FROM tollgate_store.cursors WHERE (partition, log) = ($1, $2)",
            &[&partition, &log],
        )
        .await?;
    serde_json::from_str(row.try_get(0)?)
        .map_err(|error| Error::Unusable(format!("the projector's cursor is damaged: {error}")))
}
