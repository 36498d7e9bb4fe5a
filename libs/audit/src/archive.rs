//! What archiving a partition asks of history: which worlds are closed, and whether a file of logs is sound.

use anyhow::Result;
use tollgate_backup::BackupFile;
use tollgate_events::{Id, Set};
use tollgate_host::join;
use tollgate_log::{Broker, INPUT_LOG, Log, LogError, Partition};

use crate::{OnProgress, Report, Scope};

pub async fn closed_worlds(broker: &Broker, partition: Partition) -> Result<Set<Id>, LogError> {
    let mut log = Log::new(broker.stream(partition, INPUT_LOG).await?);
    let mut closed = Set::default();
    log.refresh().await?;
    while let Some(commit) = log.next().await? {
        for input in join::inputs(&[commit], |type_name| type_name == "world.closed") {
            closed.insert(input?.1.event.world);
        }
    }
    Ok(closed)
}

/// Checks the logs in an archive or a backup, with no server.
pub async fn audit(file: &BackupFile, scope: Scope, progress: OnProgress) -> Result<Report> {
    crate::check_logs(file, &file.partitions(), &scope, &progress).await
}
