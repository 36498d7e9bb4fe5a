//! The queue in front of each partition's writer.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use tokio::sync::{mpsc, oneshot};
use tollgate_engine::admission::Candidate;
use tollgate_events::Id;
use tollgate_runtime::{Broker, LogError, Names, Partition, Unavailable};

use crate::writer::{self, Job, Stored, Tip};

const QUEUED_REQUESTS: usize = 4096;
/// A writer answers far sooner, unless it is still reading its log after a start.
const WAIT_FOR_WRITER: Duration = Duration::from_secs(20);

pub(crate) struct Writers {
    broker: Broker,
    names: Names,
    queues: Mutex<BTreeMap<Partition, mpsc::Sender<Job>>>,
    failed: mpsc::UnboundedSender<LogError>,
}

impl Writers {
    pub(crate) fn new(broker: Broker, names: Names, failed: mpsc::UnboundedSender<LogError>) -> Self {
        Self { broker, names, queues: Mutex::default(), failed }
    }

    /// Starts the partition's writer, unless it is running.
    pub(crate) fn start(&self, partition: Partition) -> mpsc::Sender<Job> {
        let mut queues = self.queues.lock().unwrap_or_else(PoisonError::into_inner);
        let queue = queues.entry(partition).or_insert_with(|| {
            let (queue, jobs) = mpsc::channel(QUEUED_REQUESTS);
            let (broker, names, failed) = (self.broker.clone(), self.names.clone(), self.failed.clone());
            tokio::spawn(async move { failed.send(writer::run(broker, names, partition, jobs).await) });
            queue
        });
        queue.clone()
    }

    /// One queue a partition, first in first out, so that no request overtakes another.
    pub(crate) async fn submit(
        &self,
        partition: Partition,
        candidates: Vec<Candidate>,
        key: &Id,
    ) -> Result<Stored, Unavailable> {
        let (reply, stored) = oneshot::channel();
        let job = Job { candidates, key: key.clone(), verdicts: Vec::new(), reply };
        let queue = self.start(partition);
        let answered = tokio::time::timeout(WAIT_FOR_WRITER, async {
            queue.send(job).await.ok()?;
            stored.await.ok()
        });
        match answered.await {
            Ok(Some(stored)) => stored,
            Ok(None) => Err(Unavailable(format!("the writer of partition {partition} has halted"))),
            Err(_) => Err(Unavailable(format!("partition {partition} is still being read"))),
        }
    }

    /// Where the partition's input log ends now, whichever gateway wrote last.
    pub(crate) async fn tip(&self, partition: Partition) -> Result<Tip, Unavailable> {
        Ok(self.submit(partition, Vec::new(), &Id::literal("nobody")).await?.tip)
    }
}
