//! Waits for a service to answer an input.

use std::time::Duration;

use tollgate_events::Service;
use tollgate_host::results::{Page, ResultLogs};
use tollgate_log::{LogError, Partition};

/// How long a service may store nothing while an event waits for it.
const RESULT_TIMEOUT: Duration = Duration::from_secs(10);

/// The commit of `service` that answers the input at `position`, unless the service is away.
pub(crate) async fn page_for(
    result_logs: &ResultLogs,
    partition: Partition,
    service: Service,
    position: u64,
) -> Result<Option<Page>, LogError> {
    let result_log = result_logs.of(partition, service).await?;
    result_log.page_for(position, RESULT_TIMEOUT).await
}
