//! Waits until stored events show in SQL.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use tollgate_events::diagnose::printable;
use tollgate_protocol::{
    answer::PartitionPosition,
    status::{PROJECTOR, StackStatus, TOWN_PROJECTOR},
};

use crate::{error::Error, gateway::Gateway};

const POLL_INTERVAL: Duration = Duration::from_millis(20);

impl Gateway {
    /// Returns once all that has been accepted so far, from any sender, shows in SQL.
    pub async fn wait_for_all(&self) -> Result<(), Error> {
        let partitions = self.status().await?.partitions.into_iter();
        let tips = partitions.map(|status| PartitionPosition {
            partition: status.partition,
            position: status.position,
            town: true,
        });
        self.wait_for_sql(&tips.collect::<Vec<_>>()).await
    }

    /// Returns once the results of the inputs up to `positions` show in SQL. It gives up only when they stall.
    pub async fn wait_for_sql(&self, positions: &[PartitionPosition]) -> Result<(), Error> {
        let mut least_left = u64::MAX;
        let mut moved_at = Instant::now();
        loop {
            let cause = match self.status().await {
                Ok(status) => {
                    let left = positions
                        .iter()
                        .map(|wanted| left_to_project(&status, *wanted))
                        .sum();
                    if left == 0 {
                        return Ok(());
                    }
                    if left < least_left {
                        least_left = left;
                        moved_at = Instant::now();
                    }
                    let services = status
                        .partitions
                        .into_iter()
                        .flat_map(|partition| partition.services);
                    services
                        .filter_map(|service| service.problem)
                        .next()
                        .unwrap_or("the services have stalled".into())
                }
                Err(Error::Unavailable(cause)) => cause,
                Err(error) => return Err(error),
            };
            if moved_at.elapsed() >= self.patience {
                let cause = printable(&cause);
                return Err(Error::Unavailable(format!(
                    "the events are stored, but do not show in SQL yet: {cause}"
                )));
            }
            sleep(POLL_INTERVAL).await;
        }
    }
}

/// How many inputs the slowest projector that matters is short of `wanted`.
fn left_to_project(status: &StackStatus, wanted: PartitionPosition) -> u64 {
    let partition = status
        .partitions
        .iter()
        .filter(|partition| partition.partition == wanted.partition);
    let services = partition.flat_map(|partition| &partition.services);
    let awaited = services.filter(|found| {
        &*found.service == PROJECTOR || (wanted.town && &*found.service == TOWN_PROJECTOR)
    });
    wanted.position.saturating_sub(
        awaited
            .map(|projector| projector.position)
            .min()
            .flatten()
            .unwrap_or(0),
    )
}
