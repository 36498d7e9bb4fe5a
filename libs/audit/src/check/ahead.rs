//! Fetches a log, and checks its chain, ahead of a thread that reads it.

use tokio::{sync::mpsc, task::JoinSet};
use tollgate_log::{Commit, Log, LogError, Logs, Partition};

const COMMITS_AHEAD: usize = 32;

pub(super) struct Ahead(mpsc::Receiver<Result<Commit, LogError>>);

impl Ahead {
    /// Fixes the log's end at where it is now. It also ends if `fetchers` is dropped.
    pub(super) async fn open(
        logs: &impl Logs,
        partition: Partition,
        log: &str,
        fetchers: &mut JoinSet<()>,
    ) -> Result<Self, LogError> {
        let mut log = Log::new(logs.log(partition, log).await?);
        let (sender, commits) = mpsc::channel(COMMITS_AHEAD);
        log.refresh().await?;
        fetchers.spawn(async move {
            while let Some(next) = log.next().await.transpose() {
                let has_failed = next.is_err();
                if sender.send(next).await.is_err() || has_failed {
                    break;
                }
            }
        });
        Ok(Self(commits))
    }

    /// It blocks.
    pub(super) fn next(&mut self) -> Result<Option<Commit>, LogError> {
        self.0.blocking_recv().transpose()
    }
}
