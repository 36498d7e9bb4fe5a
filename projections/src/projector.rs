//! Follows a partition's logs into Postgres.
//!
//! Rows and the cursor go in one transaction, and the cursor is compared and set, so a crash or a second
//! projector can repeat work but never a row. The next batch gathers while the last is being written.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::{Mutex, Notify, watch},
    task::JoinSet,
    time::{Instant, timeout_at},
};
use tokio_postgres::Client;
use tollgate_engine::{Decider, Economy};
use tollgate_events::{status::PROJECTOR, to_json};
use tollgate_runtime::{
    Broker, Halt, INPUT_LOG, LogError, Names, Partition, Progress, Stream, replay::Replay,
};

use crate::{
    Database, Error,
    batch::{Batch, Cursors},
};

/// Of commits. The larger a batch, the more of a player's actions share one update of their rows.
const MOST_BATCH_BYTES: usize = 64 * 1024 * 1024;
/// How long a batch may go on gathering under load, and how long a lull ends that.
const MOST_LINGER: Duration = Duration::from_secs(2);
const LULL: Duration = Duration::from_millis(150);
const RETRY: Duration = Duration::from_millis(500);

/// The batch that is gathering.
#[derive(Default)]
struct Gathering {
    batch: Mutex<Batch>,
    grew: Notify,
    taken: Notify,
}

impl Gathering {
    /// Commits fill up only while the services are saturated. Throughput then matters more than delay.
    async fn linger(&self) {
        let deadline = Instant::now() + MOST_LINGER;
        let is_worth_it = |batch: &Batch| batch.under_load && batch.bytes < MOST_BATCH_BYTES;
        while is_worth_it(&*self.batch.lock().await)
            && timeout_at(deadline.min(Instant::now() + LULL), self.grew.notified()).await.is_ok()
        {}
    }
}

/// Runs until a log or the database cannot be trusted. Either may be away for any length of time.
pub async fn run(broker: Broker, database_url: String, partition: Partition) -> Result<(), Error> {
    let progress = broker.report_progress(partition, PROJECTOR).await?;
    loop {
        match project(&broker, &database_url, partition, &progress).await {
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
async fn project(
    broker: &Broker,
    database_url: &str,
    partition: Partition,
    progress: &watch::Sender<Progress>,
) -> Result<(), Error> {
    let mut database = Database::connect(database_url).await?;
    database.migrate().await?;
    // A projector that freezes mid-batch must not hold the cursor's lock against its standby for good.
    database.client.batch_execute("SET idle_in_transaction_session_timeout = '15s'; SET jit = off").await?;
    let mut stored = load_cursors(&database.client, partition).await?;

    let names = Names::open(broker).await?;
    let mut replay = Replay::new(
        broker.stream(partition, INPUT_LOG).await?,
        broker.stream(partition, Economy::NAME).await?,
    );
    replay.seek(stored.input, stored.payout).await?;
    let gathering = Arc::new(Gathering::default());
    // Dropping the set ends the task.
    let mut gatherer = JoinSet::new();
    gatherer.spawn(gather(replay, gathering.clone()));

    loop {
        progress.send_replace(Progress { position: stored.input.position, problem: None });
        tokio::select! {
            biased;
            Some(ended) = gatherer.join_next() => return Err(ended.unwrap_or_else(|error| Halt(error.to_string())).into()),
            lost = database.lost() => return Err(lost),
            () = gathering.grew.notified() => {}
        }
        gathering.linger().await;
        let mut batch = std::mem::take(&mut *gathering.batch.lock().await);
        gathering.taken.notify_one();
        let Some(through) = batch.through else { continue };
        batch.look_up_names(&names).await?;

        let transaction = database.client.transaction().await?;
        let advance = "UPDATE tollgate_store.cursors SET seq = $3, cursors = $4::text::jsonb WHERE partition = $1 AND seq = $2";
        let (from, to) = (stored.payout.seq as i64, through.payout.seq as i64);
        if transaction.execute(advance, &[&i32::from(partition), &from, &to, &to_json(&through)]).await? == 0
        {
            return Ok(());
        }
        batch.write(&transaction, partition).await?;
        transaction.commit().await?;
        stored = through;
    }
}

async fn gather(mut replay: Replay<Stream>, gathering: Arc<Gathering>) -> Halt {
    loop {
        let stretch = match replay.next().await {
            Ok(stretch) => stretch,
            Err(halt) => return halt,
        };
        let mut batch = gathering.batch.lock().await;
        if let Err(halt) = batch.add(&stretch) {
            // It now holds a part of a commit, and must never be written.
            *batch = Batch::default();
            return halt;
        }
        drop(batch);
        gathering.grew.notify_one();
        while gathering.batch.lock().await.bytes >= MOST_BATCH_BYTES {
            gathering.taken.notified().await;
        }
    }
}

async fn load_cursors(client: &Client, partition: Partition) -> Result<Cursors, Error> {
    let partition = i32::from(partition);
    let start = "INSERT INTO tollgate_store.cursors VALUES ($1, 0, $2::text::jsonb) ON CONFLICT DO NOTHING";
    client.execute(start, &[&partition, &to_json(&Cursors::default())]).await?;
    let row = client
        .query_one("SELECT cursors::text FROM tollgate_store.cursors WHERE partition = $1", &[&partition])
        .await?;
    serde_json::from_str(row.try_get(0)?)
        .map_err(|error| Error::Unusable(format!("the projector's cursor is damaged: {error}")))
}
