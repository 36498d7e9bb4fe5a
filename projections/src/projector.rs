//! Follows a partition's logs into Postgres.
//!
//! Rows and the cursor go in one transaction, and the cursor is compared and set, so a crash or a second
//! projector can repeat work but never a row. The next batch gathers while the last is being written.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::{Mutex, Notify, watch},
    task::JoinSet,
    time::{Instant, sleep, sleep_until, timeout, timeout_at},
};
use tollgate_control::names::Names;
use tollgate_decider::Decider;
use tollgate_host::{health::Progress, metrics::Labels, replay::Replay, requests};
use tollgate_log::{
    Broker, COMMIT_BYTES, Cursors, Halt, INPUT_LOG, LogError, Logs, Partition, Store, Stream,
};
use tollgate_protocol::status::PROJECTOR;

use crate::{
    batch::{Batch, PlayerBatch, TownBatch},
    cursors::CursorRow,
    database::Database,
    error::Error,
    frozen,
    statistics::Statistics,
    versions::{READ_VERSIONS, Versions},
    zones,
};

/// How long a batch may go on gathering under load.
const MAX_LINGER: Duration = Duration::from_secs(4);
/// A batch stops gathering when no commit has come for this long.
const IDLE_AFTER: Duration = Duration::from_millis(150);
/// It stops after this long if it has every input, since a sender may be waiting for them to show.
const DRAINED_AFTER: Duration = Duration::from_millis(25);
/// The projector rests this many times as long as its last write took. A small transaction costs nearly as much as a
/// larger one, and the services need the cores more urgently.
const REST_FOR_WORK: u32 = 3;
const MAX_REST: Duration = Duration::from_millis(40);
/// Small commits cost less when several are fetched at once.
const IDLE_DELAY: Duration = Duration::from_millis(15);
/// How often an idle projector checks that the database is still there, and still has what was written.
const HEARTBEAT: Duration = Duration::from_secs(4);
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

impl<B: Batch> Gathered<B> {
    fn is_full(&self) -> bool {
        self.batch.is_full(self.bytes)
    }
}

impl<B: Batch> Gathering<B> {
    /// Commits fill up only while the services are saturated. Throughput then matters more than delay.
    async fn linger(&self, inputs: &Stream) {
        let deadline = Instant::now() + MAX_LINGER;
        let is_worth_it = |gathered: &Gathered<B>| gathered.under_load && !gathered.is_full();
        while is_worth_it(&*self.gathered.lock().await) {
            let grows = async {
                if timeout(DRAINED_AFTER, self.grew.notified()).await.is_ok() {
                    return true;
                }
                if self.has_every_input(inputs).await {
                    return false;
                }
                self.grew.notified().await;
                true
            };
            if timeout_at(deadline.min(Instant::now() + IDLE_AFTER), grows).await != Ok(true) {
                return;
            }
        }
    }

    async fn has_every_input(&self, inputs: &Stream) -> bool {
        let last_seq = inputs.last_seq().await;
        let gathered = self.gathered.lock().await;
        let reached = gathered
            .through
            .as_ref()
            .and_then(|through| through.get(INPUT_LOG));
        reached
            .zip(last_seq.ok())
            .is_some_and(|(reached, last_seq)| reached.seq >= last_seq)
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
    let mut names = None;
    loop {
        match project::<B>(broker, database_url, partition, &progress, &mut names).await {
            Ok(()) => tracing::debug!("going on from the stored cursor"),
            Err(error @ (Error::Unusable(_) | Error::Log(LogError::Halt(_)))) => return Err(error),
            Err(error) => {
                let problem = Some(error.to_string());
                if progress.borrow().problem != problem {
                    tracing::warn!("{error}; trying again");
                }
                progress.send_modify(|progress| progress.problem = problem);
            }
        }
        sleep(RETRY).await;
    }
}

/// Goes on from the stored cursor. `Ok` asks for a new start, as when another projector or a failover has moved it.
///
/// `names` is kept from one try to the next, since it holds an index that is slow to load.
async fn project<B: Batch>(
    broker: &Broker,
    database_url: &str,
    partition: Partition,
    progress: &watch::Sender<Progress>,
    names: &mut Option<Names>,
) -> Result<(), Error> {
    let mut database = frozen::connect_as_projector(database_url).await?;
    let reporter = progress.clone();
    database.on_problem(move |problem| reporter.send_modify(|progress| progress.problem = problem));
    let log = B::Follows::SERVICE.as_str();
    let row = CursorRow { partition, log };
    let mut stored =
        frozen::ending_frozen_sessions(database_url, start::<B>(&mut database, row)).await?;

    let names = match names {
        Some(names) => names.clone(),
        None => names.insert(Names::open(broker).await?).clone(),
    };
    let inputs = broker.log(partition, INPUT_LOG).await?;
    let mut replay = Replay::open::<B::Follows>(broker, partition).await?;
    replay.seek(&stored).await?;
    let gathering = Arc::new(Gathering::<B>::default());
    // Dropping the set ends the task.
    let mut gatherer = JoinSet::new();
    gatherer.spawn(gather(replay, names, gathering.clone()));
    let mut statistics = Statistics::read(&database).await?;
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
            // Servers and poolers close idle connections. It is a problem only if there is no new one.
            () = database.lost() => return Ok(()),
            () = gathering.grew.notified() => {}
            () = sleep(HEARTBEAT) => {
                if !is_as_left(&mut database, row, &stored).await? {
                    return Ok(());
                }
            }
        }
        sleep_until(rested_at).await;
        gathering.linger(&inputs).await;
        let Gathered { batch, through, .. } = std::mem::take(&mut *gathering.gathered.lock().await);
        gathering.taken.notify_one();
        let Some(through) = through else { continue };

        let started = Instant::now();
        let transaction = database.transaction().await?;
        let advancing = row.advance(&transaction, &stored, &through);
        if !frozen::ending_frozen_sessions(database_url, advancing).await? {
            return Ok(());
        }
        // A newer build may have upgraded the database since this one connected, and come to the same cursor.
        Versions::from_row(&transaction.query_one(READ_VERSIONS, &[]).await?)?.refuse_newer()?;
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
        let read = cursor(&through, INPUT_LOG).position - cursor(&stored, INPUT_LOG).position;
        statistics
            .keep_up_with(events.max(read), &mut database)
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
            sleep(IDLE_DELAY).await;
        }
        while gathering.gathered.lock().await.is_full() {
            gathering.taken.notified().await;
        }
    }
}

async fn start<B: Batch>(database: &mut Database, row: CursorRow) -> Result<Cursors, Error> {
    database.upgrade().await?;
    let transaction = database.transaction().await?;
    row.create(&transaction).await?;
    if B::PROJECTOR == PROJECTOR {
        zones::refresh(&transaction, row.partition).await?;
    }
    let stored = row.read(&transaction).await?;
    transaction.commit().await?;
    Ok(stored)
}

/// A pooler can move a connection to a standby, or to a database that has lost commits, without closing it.
async fn is_as_left(
    database: &mut Database,
    row: CursorRow,
    stored: &Cursors,
) -> Result<bool, Error> {
    let transaction = database.transaction().await?;
    let can_write = "SELECT current_setting('transaction_read_only') = 'off'";
    if !transaction
        .query_one(can_write, &[])
        .await?
        .try_get::<_, bool>(0)?
    {
        return Err(Error::Unreachable(
            "the database does not allow writes".into(),
        ));
    }
    Ok(row.read(&transaction).await? == *stored)
}
