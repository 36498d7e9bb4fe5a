//! Waits for a service to answer an input.

use std::{sync::Arc, time::Duration};

use tollgate_events::Service;
use tollgate_host::results::{Page, ResultLogs};
use tollgate_log::{LogError, Partition};

/// How long one service may take to store its results for one event.
const RESULT_TIMEOUT: Duration = Duration::from_secs(10);

/// The commit of `service` that answers the input at `position`, unless the service is away.
pub(crate) async fn page_for(
    result_logs: &ResultLogs,
    partition: Partition,
    service: Service,
    position: u64,
) -> Result<Option<Arc<Page>>, LogError> {
    let finding = async {
        let result_log = result_logs.of(partition, service).await?;
        let mut reader = result_log.walk(result_log.mark_before(position).await?);
        loop {
            match reader.next().await? {
                Some(page) if page.to.input.position >= position => return Ok(page),
                Some(_) => {}
                None => reader.changed().await,
            }
        }
    };
    let found = tokio::time::timeout(RESULT_TIMEOUT, finding).await;
    found.ok().transpose()
}
