//! The queue in front of each partition's writer.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use tokio::{
    sync::{mpsc, oneshot},
    time::Instant,
};
use tollgate_control::Control;
use tollgate_engine::admission::Candidate;
use tollgate_log::{LogError, Partition, Unavailable};
use tollgate_protocol::key::Key;

use crate::{
    backlog::Backlog,
    writer::{self, Shared, Stored, Tip, WriteJob},
};

const QUEUED_REQUESTS: usize = 4096;
/// A writer answers far sooner, unless it is still reading its log after a start.
const WRITER_TIMEOUT: Duration = Duration::from_secs(20);

type Queue = (mpsc::Sender<WriteJob>, Arc<Backlog>);

pub(crate) struct Writers {
    shared: Shared,
    control: Control,
    queues: Mutex<BTreeMap<Partition, Queue>>,
    max_unpaid: u64,
    failed: mpsc::UnboundedSender<LogError>,
}

pub(crate) struct PendingWrite {
    partition: Partition,
    backlog: Arc<Backlog>,
    deadline: Instant,
    stored: oneshot::Receiver<Result<Stored, Unavailable>>,
}

impl Writers {
    pub(crate) fn new(
        shared: Shared,
        control: Control,
        failed: mpsc::UnboundedSender<LogError>,
        max_unpaid: u64,
    ) -> Self {
        Self {
            shared,
            control,
            queues: Mutex::default(),
            max_unpaid,
            failed,
        }
    }

    /// Starts the partition's writer, unless it is running.
    pub(crate) fn start(&self, partition: Partition) -> Queue {
        let mut queues = self.queues.lock().unwrap_or_else(PoisonError::into_inner);
        queues
            .entry(partition)
            .or_insert_with(|| self.spawn(partition))
            .clone()
    }

    fn spawn(&self, partition: Partition) -> Queue {
        let (queue, jobs) = mpsc::channel(QUEUED_REQUESTS);
        let writing = writer::run(self.shared.clone(), partition, jobs);
        let failed = self.failed.clone();
        let control = self.control.clone();
        tokio::spawn(async move {
            tokio::select! {
                failure = writing => drop(failed.send(failure)),
                () = control.until_archived(partition) => {}
            }
        });
        let backlog = Backlog::new(self.shared.broker.clone(), partition, self.max_unpaid);
        (queue, Arc::new(backlog))
    }

    /// Returns once the candidates are in the partition's queue. It is first in, first out, so that no request
    /// overtakes another.
    pub(crate) async fn queue(
        &self,
        partition: Partition,
        candidates: Vec<Candidate>,
        key: Option<Arc<Key>>,
        locates: bool,
    ) -> Result<PendingWrite, Unavailable> {
        let (queue, backlog) = self.start(partition);
        if !candidates.is_empty() {
            backlog.wait_for_services().await?;
        }
        let (reply, stored) = oneshot::channel();
        let job = WriteJob {
            candidates,
            key,
            locates,
            verdicts: Vec::new(),
            reply,
            scanned: 0,
        };
        let deadline = Instant::now() + WRITER_TIMEOUT;
        from_writer(partition, deadline, queue.send(job)).await?;
        Ok(PendingWrite {
            partition,
            backlog,
            deadline,
            stored,
        })
    }

    /// Where the partition's input log ends now, whichever gateway wrote last.
    pub(crate) async fn tip(&self, partition: Partition) -> Result<Tip, Unavailable> {
        Ok(self
            .queue(partition, Vec::new(), None, false)
            .await?
            .stored()
            .await?
            .tip)
    }
}

impl PendingWrite {
    pub(crate) async fn stored(self) -> Result<Stored, Unavailable> {
        let stored = from_writer(self.partition, self.deadline, self.stored).await??;
        self.backlog.note_tip(stored.tip.position);
        Ok(stored)
    }
}

async fn from_writer<T, E>(
    partition: Partition,
    deadline: Instant,
    exchange: impl Future<Output = Result<T, E>>,
) -> Result<T, Unavailable> {
    let exchanged = tokio::time::timeout_at(deadline, exchange).await;
    let exchanged =
        exchanged.map_err(|_| Unavailable(format!("partition {partition} is still being read")))?;
    exchanged.map_err(|_| Unavailable(format!("the writer of partition {partition} has halted")))
}
